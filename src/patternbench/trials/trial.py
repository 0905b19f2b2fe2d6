"""What stays the same throughout one trial."""

import asyncio
from dataclasses import dataclass, field

from pydantic import PositiveFloat, PositiveInt

from patternbench.models.gateway import Gateway
from patternbench.models.settings import Settings
from patternbench.suites.suite import Attempt, Suite
from patternbench.suites.task import Task
from patternbench.trials.thread import Exchange
from patternbench.trials.trace import Span, Trace


class Limits(Settings):
    """The same for every pattern. `calls` and `seconds` only guard against a runaway."""

    steps: PositiveInt = 10
    """Model calls in one agent's loop."""
    calls: PositiveInt = 200
    """Model calls in one user turn."""
    seconds: PositiveFloat = 1800
    """Along the critical path of a trial."""


@dataclass(slots=True)
class Trial:
    suite: Suite
    task: Task
    trace: Trace
    gateway: Gateway
    limits: Limits
    tool_slots: dict[str, asyncio.Semaphore]
    """Shared by the run's trials."""
    recording: bool
    timed: bool = True
    history: list[Exchange] = field(default_factory=list)
    drafts: list[tuple[Span, Attempt | None]] = field(default_factory=list)
    """Candidates and drafts, to be graded afterwards. None for one that failed."""
