"""A total over calls, in which each counts once, whether it was paid for now or earlier."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

from patternbench.cassettes.file import Key
from patternbench.errors import Stopped
from patternbench.models.prices import Meter


@dataclass
class Ledger:
    weigh: Callable[[Meter], float]
    total: float = 0
    limit: float = inf
    has_refused: bool = False
    _counted: set[tuple[str, str, Key]] = field(default_factory=set)

    def count(self, task: str, key: Key, meter: Meter) -> None:
        if (call := (task, meter.model, key)) not in self._counted:
            self._counted.add(call)
            self.total += self.weigh(meter)

    def allow_a_new_call(self) -> None:
        if self.total >= self.limit:
            self.has_refused = True
            raise Stopped("The cap was reached.")
