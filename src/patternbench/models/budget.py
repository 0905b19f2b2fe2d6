"""What a recording has spent, and whether it may go on."""

from dataclasses import dataclass

from patternbench.errors import Stopped
from patternbench.models.messages import Usage


@dataclass
class Budget:
    max_calls: int | None = None
    max_cost: float | None = None
    calls: int = 0
    tokens: int = 0
    cost: float = 0.0
    started: int = 0
    """Calls made or in flight."""
    stop_reason: str | None = None

    def stop(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or reason

    def ensure_running(self) -> None:
        if self.stop_reason:
            raise Stopped(self.stop_reason)

    def start_call(self) -> None:
        self.ensure_running()
        if self.max_calls is not None and self.started >= self.max_calls:
            raise Stopped(f"--max-calls {self.max_calls} was reached.")
        if self.max_cost is not None and self.cost >= self.max_cost:
            raise Stopped(f"--max-cost {self.max_cost:g} was reached.")
        self.started += 1

    def charge(self, usage: Usage, cost: float | None) -> None:
        self.calls += 1
        self.tokens += (usage.input or 0) + (usage.output or 0)
        self.cost += cost or 0
        if cost is None and self.max_cost is not None:
            self.stop("The cost of a call is unknown, so --max-cost cannot hold. Use --max-calls.")
