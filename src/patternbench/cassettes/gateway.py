"""Every call passes here: from a cassette if it is there, else live and under the budget."""

from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace

from patternbench.cassettes.file import Key, request_hash
from patternbench.cassettes.ledger import Ledger
from patternbench.cassettes.one_model import OneModel
from patternbench.cassettes.store import Cassette, Identity, Store
from patternbench.errors import InputError, ReplayMiss
from patternbench.models.blame import OVERFLOW
from patternbench.models.completion import Completion, read_call, read_recorded, recorded_request
from patternbench.models.live import Live
from patternbench.models.messages import Json, RawCall
from patternbench.models.prices import Meter
from patternbench.models.settings import Model
from patternbench.models.wire import WireFormat

TOOLS, SERVICES, APPS = "_tools", "_services", "_apps"
"""The sources of cassettes that are not models."""


@dataclass(slots=True)
class Missing:
    """A call that its holder is to make and save. Anyone else who wants it waits."""

    live: Live
    cassette: Cassette
    key: Key
    earlier: RawCall | None
    """The failure that is being asked again."""

    async def save(self, call: RawCall) -> RawCall:
        await self.cassette.add(self.key, call, self.live.disk)
        return call

    def keep_earlier(self) -> RawCall:
        """It failed in the same way again."""
        assert self.earlier
        self.cassette.asked_again.add(self.key)
        return self.earlier


@dataclass
class Gateway:
    """One task's cassettes, held in memory only while its trials run."""

    store: Store
    task: str
    live: Live | None
    one_model: OneModel | None
    """Only a recording has it, even while it finds out what is missing."""
    ledger: Ledger | None = None
    """Only a search has it."""
    meters: list[Meter] = field(default_factory=list)
    """Of the calls that a live recording has used, paid or not."""
    _preferred: str | None = None
    _opened: dict[str, Cassette] = field(default_factory=dict)
    _paid_places: list[str] = field(default_factory=list)

    def has_paid_for(self, place: str = "") -> bool:
        """Whether this run has called a model at that place, or under it."""
        return any(paid.startswith(place) for paid in self._paid_places)

    def cassette(self, source: str) -> Cassette:
        if source not in self._opened:
            self._opened[source] = self.store.open(source, self.task)
        return self._opened[source]

    def alternatives(self, sources: Iterable[str]) -> list["Gateway"]:
        """Two branches may have recorded one call, and each gone on from its own reply.

        If so, these gateways prefer one recording after another, and make no new call.
        """
        hidden = {id for one in sources for id in self.cassette(one).hidden_recordings()}
        choices = [None, *sorted(hidden, reverse=True)] if hidden else []
        return [replace(self, live=None, _preferred=id) for id in choices]

    @asynccontextmanager
    async def look_up(
        self,
        source: str,
        place: str,
        request: Json,
        identity: Identity,
        is_worth_asking_again: Callable[[RawCall], bool],
    ) -> AsyncIterator[RawCall | Missing]:
        cassette, request = self.cassette(source), identity(request)
        key = Key(place, request_hash(request))

        def usable() -> RawCall | None:
            call = cassette.find(key, self._preferred)
            is_old = call and self.one_model and not cassette.is_new(key)
            return None if call and is_old and is_worth_asking_again(call) else call

        if call := usable():
            yield call
        elif self.live:
            async with cassette.in_flight[key]:  # Variants of a pattern may want the same call.
                yield usable() or Missing(self.live, cassette, key, cassette.calls.get(key))
        else:
            raise ReplayMiss(cassette.explain_miss(place, request, identity))

    async def complete(
        self,
        place: str,
        model: Model,
        wire: WireFormat,
        body: Json,
        identity: Identity = dict,
        start: float = 0,
        headers: Mapping[str, str] = {},
    ) -> Completion:
        """`start` and `headers` are for an app."""

        def read(raw: RawCall) -> Completion:
            if done := read_call(raw, wire, model, body):
                return done
            raise InputError(f"The recording of {place} for '{model.name}' is not a reply.")

        def may_go_better(raw: RawCall) -> bool:
            """After an overflow, the server's context may have grown."""
            reply = read(raw).reply
            return bool(reply.outage) or reply.failure == OVERFLOW

        def accept(done: Completion) -> Completion:
            if self.ledger:
                self.ledger.count(self.task, Key(place, request_hash(identity(body))), done.meter)
            return self._accept(done, model, body)

        async with self.look_up(model.name, place, body, identity, may_go_better) as found:
            if isinstance(found, RawCall):
                return accept(read(found))
            live = found.live
            async with live.limit(f"model {model.name}", model.concurrency), live.paid_call():
                async with self._room_for(model, wire, body):
                    done = accept(await live.endpoint(model).call(body, wire, headers))
                was_overflow = found.earlier and not read(found.earlier).reply.outage
                if was_overflow and done.reply.failure == OVERFLOW:
                    live.budget.give_back(done.meter)
                    return read(found.keep_earlier())
                done.raw.start = start
                self._paid_places.append(place)
                await found.save(done.raw)
                return done

    def _room_for(
        self, model: Model, wire: WireFormat, body: Json
    ) -> AbstractAsyncContextManager[None]:
        if not self.ledger:
            return nullcontext()
        return self.ledger.new_call(model, body, wire.sampling(body).get("max_tokens"))

    def find(self, source: str, key: Key) -> RawCall | None:
        return self.cassette(source).find(key, self._preferred)

    def completion_at(self, model: Model, key: Key) -> Completion:
        """A recorded call that is known by its key alone."""
        if not (raw := self.find(model.name, key)) or not (done := read_recorded(raw, model)):
            raise ReplayMiss(f"The call {key.place} to '{model.name}' is no longer recorded.")
        if self.ledger:
            self.ledger.count(self.task, key, done.meter)
        return self._accept(done, model, recorded_request(raw)[1])

    async def add(self, source: str, key: Key, call: RawCall) -> None:
        """For what costs nothing, and so needs no recording."""
        await self.cassette(source).add(key, call, self.live.disk if self.live else None)

    def _accept(self, done: Completion, model: Model, body: Json) -> Completion:
        if self.one_model:
            self.one_model.check(model, str(body.get("model")), done.meter)
        if self.live:
            self.meters.append(done.meter)
        return done

    async def close(self) -> None:
        """Folds each cassette's new calls into one file."""
        for cassette in self._opened.values():
            await cassette.fold(self.live.disk if self.live else None)
