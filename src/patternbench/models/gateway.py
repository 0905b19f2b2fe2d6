"""Every model call passes here: from a cassette if it is there, else live under the budget."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from patternbench.errors import InputError, Stopped
from patternbench.models import wire
from patternbench.models.budget import Budget
from patternbench.models.cassette import Recorded
from patternbench.models.messages import Json, Reply, Usage
from patternbench.models.prices import Meter, Prices
from patternbench.models.services import Services
from patternbench.models.settings import Api, Model
from patternbench.models.store import Identity, Save, TaskCassettes

if TYPE_CHECKING:
    from patternbench.models.endpoint import Endpoint
    from patternbench.models.http import Http


@dataclass(slots=True)
class Completion:
    reply: Reply
    recorded: Recorded
    meter: Meter


@dataclass
class Live:
    """What a recording has and a replay lacks, which is why a replay cannot reach the network."""

    http: "Http"
    endpoints: dict[str, tuple["Endpoint", asyncio.Semaphore]]
    slots: asyncio.Semaphore
    budget: Budget
    prices: Prices
    services: Services

    async def record(self, model: Model, body: Json, api: Api, start: float, save: Save) -> None:
        endpoint, model_slots = self.endpoints[model.name]
        # A slot is held until the reply is on disk, which bounds what a crash can lose.
        async with model_slots, self.slots:
            self.budget.start_call()
            try:
                recorded = await endpoint.call(body, api)
                recorded.start = start
                await save(recorded)
            except Stopped as stop:
                self.budget.stop(str(stop))
                raise
            done = _complete(recorded, model, body, api)
            cost = self.prices.spent(done.meter)
            if cost is None and done.reply.failure:  # Errors carry no usage. Overestimate it.
                cost = self.prices.expected(
                    model, Usage(len(recorded.request), len(recorded.response))
                )
            self.budget.charge(done.meter.usage, cost)


@asynccontextmanager
async def going_live(
    models: Iterable[Model], concurrency: int, budget: Budget, prices: Prices
) -> AsyncIterator[Live]:
    from patternbench.models.endpoint import Endpoint
    from patternbench.models.http import Http

    # Cassettes are written on these threads. With many, a slow disk syncs them together.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
    http, services = Http(), Services()
    try:
        endpoints = {
            model.name: (
                Endpoint(model, http, budget),
                asyncio.Semaphore(model.concurrency or concurrency),
            )
            for model in models
        }
        yield Live(http, endpoints, asyncio.Semaphore(concurrency), budget, prices, services)
    finally:
        await services.close()
        await http.close()


@dataclass(slots=True)
class Gateway:
    """One task's way to its models."""

    cassettes: TaskCassettes
    live: Live | None

    async def complete(
        self,
        place: str,
        model: Model,
        body: Json,
        api: Api,
        identity: Identity | None = None,
        start: float = 0,
    ) -> Completion:
        """`identity` and `start` are for an outside app, whose requests and timing vary."""
        live = self.live
        record = (lambda save: live.record(model, body, api, start, save)) if live else None
        recorded = await self.cassettes[model.name].fetch(place, body, record, identity)
        return _complete(recorded, model, body, api)


def _complete(recorded: Recorded, model: Model, body: Json, api: Api) -> Completion:
    reply = wire.read(recorded.status, recorded.response, api, model.name)
    if reply is None:
        raise InputError(f"The recording of {recorded.place} for '{model.name}' is not a reply.")
    # An outside app may ask the endpoint for another model, which has another price.
    asked = str(body.get("model"))
    name = model.name if asked == model.sent_name else asked
    meter = Meter(name, reply.served_by, recorded.url, recorded.time, reply.usage)
    return Completion(reply, recorded, meter)
