"""What a search did before it checked its pick. It is stored with the run."""

from dataclasses import dataclass
from typing import Literal

from patternbench.results.criteria import Criteria

Fate = Literal["picked", "in the running", "behind", "dearer", "too dear", "too slow", "untried"]


@dataclass(frozen=True, kw_only=True)
class Tried:
    """A design on the tasks that chose. The best of many such figures is flattered by luck."""

    name: str
    tasks: int
    quality: float
    """An estimate, from its own trials and those of designs like it."""
    cost: float
    fate: Fate
    spent_by_then: float
    """By the search, when this design last ran."""


@dataclass(frozen=True, kw_only=True)
class Searched:
    pick: str | None
    """None if no design was within the ceilings."""
    chance: float
    expected_loss: float
    """In quality, against the best design."""
    held_out: int
    """Tasks. The cap may have paid for fewer."""
    is_settled: bool
    """It ended because more trials would hardly change the pick, and not at its cap."""
    cap: float
    spent: float
    whole_grid: float
    """An estimate for every design on every task, with shared calls counted for each."""
    cap_unit: Literal["cost_usd", "calls"]
    cost_unit: Literal["cost_usd", "tokens"]
    criteria: Criteria
    price_as: str | None
    designs: list[Tried]
    toml: str
    """The lines of bench.toml that stand for the pick."""
