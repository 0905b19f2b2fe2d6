"""An app's turn as it runs: its calls come through the proxy, and go the way of any other."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence, Set
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Any, TypeVar

from patternbench.apps.matching import similar_call
from patternbench.apps.proxy import Asked, Refused
from patternbench.apps.record import ModelStep, ToolStep
from patternbench.apps.routes import Routes, body_for
from patternbench.apps.timeline import Timeline
from patternbench.cassettes.file import Key, request_hash
from patternbench.errors import Failure, InputError, Unfinished
from patternbench.files import digest
from patternbench.models.completion import Completion
from patternbench.models.messages import Json, Message, Request, ToolCall
from patternbench.models.settings import Model
from patternbench.models.wire import wire_format
from patternbench.suites.suite import Action
from patternbench.text import as_text
from patternbench.trials.recorder import Recorder
from patternbench.trials.tool_calls import perform

T = TypeVar("T")


@dataclass
class Pulse:
    """Signs that an app is alive."""

    calls_in_flight: int = 0
    last_activity: float = field(default_factory=monotonic)

    @property
    def idle_s(self) -> float:
        return 0 if self.calls_in_flight else monotonic() - self.last_activity


class Turn:
    def __init__(
        self,
        name: str,
        routes: Routes,
        recorder: Recorder,
        pulse: Pulse,
        last_run: Sequence[Key],
        written_ids: Set[str],
    ) -> None:
        """`last_run` has the calls of this turn's recording, if there is one, in their order."""
        self.timeline = Timeline()
        self.calls: list[ModelStep] = []
        self.tools: list[ToolStep] = []
        """The starts of both are on the timeline, start-up included."""
        self.last_failure: str | None = None
        self._name = name
        self._routes = routes
        self._recorder = recorder
        self._pulse = pulse
        self._last_run = last_run
        self._written_ids = written_ids
        self._latest: dict[str, asyncio.Task[Completion]] = {}
        self._occurrences: Counter[str] = Counter()
        self._taken: set[Key] = set()
        self._one_tool_at_a_time = asyncio.Lock()
        self._problem: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()
        self._in_flight: set[asyncio.Future[Any]] = set()
        self._is_over = False
        self._recorded_until = 0.0

    async def watch(self, app: "asyncio.Task[str]", timeout: float) -> str:
        """Waiting for the endpoint, or for its turn to start, is not the app's hang."""
        ends: list[asyncio.Future[Any]] = [app, self._problem]
        while not any(end.done() for end in ends):
            has_begun = self.timeline.has_begun
            if has_begun and self._pulse.idle_s >= timeout:
                raise Failure("app_timeout", f"The app did nothing for {timeout:g} s.")
            wait = timeout - self._pulse.idle_s if has_begun else min(timeout, 1)
            await asyncio.wait(ends, timeout=wait, return_when=asyncio.FIRST_COMPLETED)
            if not has_begun:
                self._pulse.last_activity = monotonic()
        if self._problem.done():
            raise self._problem.result()
        if self._in_flight and app.exception():
            raise Unfinished(f"{self._name} gave up while it waited for the endpoint.")
        return app.result()

    async def end(self, app: "asyncio.Task[str]") -> None:
        self._is_over = True
        app.cancel()
        await asyncio.gather(app, *self._in_flight, return_exceptions=True)

    @property
    def model_names(self) -> list[str]:
        return [self._routes.own.sent_name]

    def cannot_serve(self, problem: str) -> None:
        if not self._problem.done():
            self._problem.set_result(InputError(f"'{self._name}' cannot be metered. {problem}"))

    async def call_tool(self, name: str, arguments: Json) -> str:
        async def work() -> str:
            async with self._one_tool_at_a_time:
                start, text = self.timeline.now(), as_text(arguments)
                action, seconds = await use_tool(self._recorder, name, text)
                self.timeline.note_ending(start + seconds)
                self.tools.append(ToolStep(name, text, digest(action.result, 8), start))
                return action.result

        return await self._outcome(self._start(work))

    async def call_model(self, asked: Asked) -> Completion:
        wire = wire_format(asked.api)
        try:
            same = wire.identity(asked.body)
            request = wire.read_request(same)
        except (AttributeError, LookupError, TypeError):
            raise ValueError("Its request does not have the shape that the API asks for.") from None
        hash = request_hash(same)
        # The app's SDK tired of our queue or our back-off. It is still the same call.
        if not (asked.is_retry and hash in self._latest):
            self._latest[hash] = self._start(lambda: self._call(asked, hash, request))
        return await self._outcome(self._latest[hash])

    async def _call(self, asked: Asked, hash: str, request: Request) -> Completion:
        recorder, timeline, wire = self._recorder, self.timeline, wire_format(asked.api)
        gateway = recorder.trial.gateway
        recorder.spend_call(request)
        start = timeline.now("\n".join(message.text for message in request.messages))
        self._occurrences[hash] += 1
        place = f"{recorder.place}/call#{self._occurrences[hash]}"
        model, renamed = self._routes.route(asked.api, asked.body)
        asked = replace(asked, body=renamed)
        body = body_for(model, asked.api, asked.body)
        key = Key(place, request_hash(wire.identity(body)))
        if similar := self._stand_in(model, key, asked):
            model, key = similar
            self._taken.add(key)
            done = gateway.completion_at(model, key)
        else:
            self._taken.add(key)
            since_startup = round(max(0, start - timeline.startup_s), 6)
            done = await gateway.complete(
                place, model, wire, body, wire.identity, since_startup, asked.headers
            )
        # Recorded calls return at once, so the wall clock cannot tell which ran side by side.
        if not gateway.has_paid_for(recorder.place) and done.raw.start < self._recorded_until:
            start = min(start, timeline.startup_s + done.raw.start)
        self._recorded_until = max(self._recorded_until, done.raw.start + done.raw.seconds)
        said = Message("assistant", done.reply.text, tuple(done.reply.calls)).text
        timeline.note_ending(start + done.raw.seconds, said)
        self.calls.append(ModelStep(model.name, key, start))
        self.last_failure = done.reply.failure
        return done

    def _stand_in(self, model: Model, key: Key, asked: Asked) -> tuple[Model, Key] | None:
        """An exact match can be out of turn, if the clock ticked between equal requests."""
        is_recorded = self._recorder.trial.gateway.find(model.name, key) is not None
        due = next((one for one in self._last_run if one not in self._taken), key)
        if is_recorded and key == due:
            return None
        similar = self._similar(model, asked)
        is_the_same = similar and similar[1].request_hash == key.request_hash
        return None if is_the_same and is_recorded and key not in self._taken else similar

    def _similar(self, model: Model, asked: Asked) -> tuple[Model, Key] | None:
        place, wire = f"{self._recorder.place}/", wire_format(asked.api)
        # The route may have been another one, with other flags or variables.
        others = (self._routes.own, self._routes.named(str(asked.body.get("model"))))
        for one in (model,) if self._routes.chosen else (model, *others):
            cassette = self._recorder.trial.gateway.cassette(one.name)
            body = body_for(one, asked.api, asked.body)
            if key := similar_call(
                cassette, place, wire, body, self._taken, self._last_run, self._written_ids
            ):
                return one, key
        return None

    def _start(self, work: Callable[[], Coroutine[Any, Any, T]]) -> "asyncio.Task[T]":
        if self._is_over or self._problem.done():
            raise Refused("The trial is over.")
        task = asyncio.create_task(work())
        self._in_flight.add(task)
        self._pulse.calls_in_flight += 1
        task.add_done_callback(self._settle)
        return task

    def _settle(self, task: "asyncio.Task[Any]") -> None:
        """What would end a built-in pattern's trial ends the app's, even if the app catches it."""
        self._in_flight.discard(task)
        self._pulse.calls_in_flight -= 1
        self._pulse.last_activity = monotonic()
        if not task.cancelled() and (error := task.exception()) and not self._problem.done():
            self._problem.set_result(error)

    async def _outcome(self, task: "asyncio.Task[T]") -> T:
        try:
            return await asyncio.shield(task)  # A paid call is recorded even if the app has gone.
        except Exception:
            raise Refused("patternbench has ended this trial.") from None


async def use_tool(recorder: Recorder, name: str, arguments: str) -> tuple[Action, float]:
    """One of the suite's, and how long it took. Its span is put in its place afterwards."""
    before = recorder.branch.clock
    action = await perform(
        recorder, recorder.trial.suite.tools.get(name), ToolCall("", name, arguments), ()
    )
    seconds, recorder.branch.clock = recorder.branch.clock - before, before
    return action, seconds
