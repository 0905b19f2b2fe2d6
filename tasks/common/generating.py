"""Seeded tasks, in a fixed mix of kinds."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from patternbench import Task

EXAMPLE = "example-"


@dataclass(frozen=True)
class Generator:
    prefix: str
    kinds: Mapping[str, tuple[int, str]]
    """Each kind's share of the tasks in percent, and its difficulty."""
    example_kinds: Sequence[str]
    make: Callable[[str, str, random.Random], Task]
    """From an id and a kind."""

    def tasks(self, count: int, seed: int = 1) -> list[Task]:
        rng = random.Random(seed)
        kinds = [k for k, (share, _) in self.kinds.items() for _ in range(share * count // 100)]
        rng.shuffle(kinds)
        return [self.make(f"{self.prefix}{n:03d}", kind, rng) for n, kind in enumerate(kinds, 1)]

    def examples(self, seed: int = 2) -> list[Task]:
        rng = random.Random(seed)
        numbered = enumerate(self.example_kinds, 1)
        return [self.make(f"{EXAMPLE}{n}", kind, rng) for n, kind in numbered]
