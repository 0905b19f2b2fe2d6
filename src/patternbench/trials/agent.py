"""The interface that every pattern, role and workflow shares."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from patternbench.suites.suite import Action
from patternbench.text import as_text
from patternbench.trials.branch import Branch
from patternbench.trials.trace import COMPLETED, Span

if TYPE_CHECKING:
    from patternbench.trials.context import Context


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


class Agent(Protocol):
    @property
    def name(self) -> str: ...

    async def execute(self, input: str, ctx: "Context") -> StepResult: ...


@dataclass(frozen=True, eq=False)
class Candidate:
    """An answer made on a copy of the world. Nothing of it counts until it is adopted."""

    result: StepResult
    actions: Sequence[Action]
    key: Hashable
    """Equal for the same writes and the same answer, whatever the wording. None for neither."""
    branch: Branch
    span: Span

    def __str__(self) -> str:
        reply = self.result.output if self.result.success else f"(failed: {self.result.error})"
        return describe(self.actions, reply)


def describe(actions: Iterable[Action], reply: str) -> str:
    """Actions and words together, for another agent to read."""
    lines = [action_line(action) for action in actions]
    return "\n".join([*lines, f"Replied: {reply}"]) if lines else reply


def action_line(action: Action) -> str:
    return f"Called {action.tool} {as_text(action.arguments)}, got: {action.result}"


def briefing(input: str, notes: Iterable[tuple[str, str]]) -> str:
    """The user's own words, then what others said. Servers ignore a message's `name` field."""
    return "\n\n".join([input, *(f"[{speaker}] {text}" for speaker, text in notes)])
