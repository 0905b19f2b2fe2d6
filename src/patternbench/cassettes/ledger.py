"""A total over calls, in which each counts once, whether it was paid for now or earlier."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from math import inf

from patternbench.cassettes.file import Key
from patternbench.errors import Unfinished
from patternbench.models.messages import Json, Usage
from patternbench.models.prices import Meter, expected_meter
from patternbench.models.settings import Model
from patternbench.text import as_text

_BYTES_IN_A_TOKEN = 3
"""Fewer than is usual, to be safe."""


class NoRoom(Unfinished):
    """A new call could take a search past its cap."""


@dataclass
class Ledger:
    weigh: Callable[[Meter], float]
    total: float = 0
    to_spend: float = inf
    """No new call starts once the total is here."""
    room: float = inf
    """The total never passes this, if no reply is longer than foreseen."""
    _counted: set[tuple[str, str, Key]] = field(default_factory=set)
    _longest_reply: int = 0
    _in_flight: list[float] = field(default_factory=list)
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    def count(self, task: str, key: Key, meter: Meter) -> None:
        if (call := (task, meter.model, key)) not in self._counted:
            self._counted.add(call)
            self.total += self.weigh(meter)
            self._longest_reply = max(self._longest_reply, meter.usage.output or 0)

    @asynccontextmanager
    async def new_call(
        self, model: Model, body: Json, max_tokens: int | None
    ) -> AsyncIterator[None]:
        """Waits until there is room for this call and all those in flight, at their longest."""
        input = len(as_text(body).encode()) // _BYTES_IN_A_TOKEN
        usage = Usage(input, max_tokens or self._longest_reply)
        at_most = self.weigh(expected_meter(model, usage))
        while self._in_flight and self.total + sum(self._in_flight) + at_most > self.to_spend:
            self._changed.clear()
            await self._changed.wait()
        if self.total >= self.to_spend or self.total + at_most > self.room:
            raise NoRoom("The cap was reached.")
        self._in_flight.append(at_most)
        try:
            yield
        finally:
            self._in_flight.remove(at_most)
            self._changed.set()
