"""What an agent returns, and how its work is told to another."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from patternbench.results.trace import COMPLETED
from patternbench.suites.suite import Action
from patternbench.text import as_text


@dataclass(frozen=True, slots=True)
class StepResult:
    output: str = ""
    error: str | None = None
    outcome: str = COMPLETED
    data: Any = None
    """The parsed reply of an agent that answers in JSON."""
    step: str = ""
    """Where a failure began."""

    @property
    def success(self) -> bool:
        return self.error is None


def failed(outcome: str, error: str) -> StepResult:
    """A failure of the pattern, under a short name such as `round_limit`."""
    return StepResult(error=error, outcome=outcome)


def describe(actions: Iterable[Action], reply: str) -> str:
    """Actions and words together, for another agent to read."""
    lines = [action_line(action) for action in actions]
    return "\n".join([*lines, f"Replied: {reply}"]) if lines else reply


def action_line(action: Action) -> str:
    return f"Called {action.tool} {as_text(action.arguments)}, got: {action.result}"


def briefing(input: str, notes: Iterable[tuple[str, str]]) -> str:
    """The user's own words, then what others said. Servers ignore a message's `name` field."""
    return "\n\n".join([input, *(f"[{speaker}] {text}" for speaker, text in notes)])


def transcript(turns: Iterable[tuple[str, str]]) -> str:
    """A conversation as the customer saw it."""
    return "\n\n".join(f"Customer: {message}\n\nAgent: {reply}" for message, reply in turns)
