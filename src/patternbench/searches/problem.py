"""What a search is given: the designs, the tasks, and a way to run a trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from patternbench.errors import InputError
from patternbench.results.criteria import Criteria

HELD_OUT_EVERY = 5
LEAST_TASKS = 10


@dataclass(frozen=True)
class Option:
    """A design, and what it has in common with others."""

    name: str
    traits: Mapping[str, str]
    """Such as its pattern, and the model of each agent."""
    models: Sequence[str]
    """One for each agent."""
    guess: float = 0
    """What one trial may take of the cap, before any is seen. 0 if nothing is known."""
    per_character: float = 0
    """What a longer task adds to that."""
    dearest_call: float = 0
    """The most that one of its replies can take, where `max_tokens` says."""


@dataclass(frozen=True)
class Problem:
    options: Sequence[Option]
    baseline: int
    criteria: Criteria
    choosing: Sequence[int]
    held_out: Sequence[int]
    """Both are tasks, by their numbers. Every design takes them in this order."""
    lengths: Sequence[int]
    """Of each task's text, since a longer one may cost more than any so far."""


@dataclass(frozen=True)
class Outcome:
    grade: float
    """NaN where the grader failed."""
    cost: float
    """What the design would cost in use: dollars, or else tokens."""
    spend: float
    """What it takes of the cap, grading included: dollars, or else calls."""
    seconds: float
    models: Sequence[str] = ()
    """The model of each call, where that is known."""


Trial = tuple[int, int]
"""A design and a task."""


class Bench(Protocol):
    async def run(
        self, trials: Sequence[Trial], to_spend: float, room: float
    ) -> tuple[Mapping[Trial, Outcome], float]:
        """Those that ended, and what all took of the cap. An earlier call takes nothing again.

        It makes no new call once it has spent `to_spend`, nor one that could take it past `room`.
        """


def split_tasks(groups: Sequence[str]) -> tuple[list[int], list[int]]:
    """Those that choose, and those held out. Tasks of one group stay on one side."""
    is_grouped = len(set(groups)) > 1
    keys = [group if group and is_grouped else task for task, group in enumerate(groups)]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys), 1)}
    if len(numbers) < LEAST_TASKS:
        raise InputError(
            f"A search needs at least {LEAST_TASKS} tasks, or groups of tasks, and has "
            f"{len(numbers)}. With so few, use `run`."
        )
    choosing = [task for task, key in enumerate(keys) if numbers[key] % HELD_OUT_EVERY]
    return choosing, [task for task, key in enumerate(keys) if not numbers[key] % HELD_OUT_EVERY]
