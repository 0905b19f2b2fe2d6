"""An app as an agent. A turn that has finished once is a recording, and is not run again."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from patternbench.apps.access import Access, Launcher, new_conversation
from patternbench.apps.matching import ids_in
from patternbench.apps.record import TurnRecord, read_record
from patternbench.apps.routes import Routes
from patternbench.apps.traffic import NO_RESULT, Seen, differences, read_traffic, show_traffic
from patternbench.apps.turn import Pulse, Turn, use_tool
from patternbench.apps.version import Sources, Version, has_changed, version_of
from patternbench.cassettes.file import Key, request_hash
from patternbench.cassettes.gateway import APPS
from patternbench.errors import Failure, InputError, ReplayMiss
from patternbench.files import digest
from patternbench.models.messages import Json
from patternbench.models.settings import Model
from patternbench.redaction import redact_error
from patternbench.results.trace import COMPLETED
from patternbench.text import paragraphs, well_formed
from patternbench.trials.context import Context, recorder_of
from patternbench.trials.recorder import Recorder
from patternbench.trials.step_result import StepResult, failed

ERROR_LINES = 8


@dataclass
class App:
    name: str
    launch: Launcher
    find_sources: Callable[[], Sources]
    instructions: str
    routes: Routes
    baseline: Model
    timeout_s: float
    pulse: Pulse | None = None
    """Shared where trials can hold each other up. Otherwise each turn has its own."""

    @cached_property
    def _sources(self) -> Sources:
        return self.find_sources()

    @cached_property
    def _version(self) -> Version:
        return version_of(self._sources)

    @cached_property
    def _written_ids(self) -> set[str]:
        return ids_in("\n".join(self._sources.values()))

    async def execute(self, input: str, ctx: Context) -> StepResult:
        recorder = recorder_of(ctx)
        trial = recorder.trial
        request: Json = {
            "model": self.routes.own.name,
            "instructions": paragraphs(ctx.instructions, self.instructions),
            "history": [[turn.input, turn.output] for turn in ctx.history],
            "input": input,
        }
        if chosen := {asked: model.name for asked, model in self.routes.chosen.items()}:
            request["chosen"] = chosen
        key = Key(recorder.place, request_hash(request))
        record = self._recorded(recorder, key)
        if record and not trial.reruns_apps:
            await self._replay_tools(record, recorder)
        else:
            self._check_it_may_run(recorder, request)
            new = await self._run(request, ctx, record)
            ctx.state["conversation"] = new.conversation
            call = new.as_call(self.name, request)
            if not record or not record.is_like(read_record(call)):
                await trial.gateway.add(APPS, key, call)
                record = read_record(call)
        ctx.state.setdefault("conversation", record.conversation)
        self._show(record, read_traffic(record, self.routes, recorder), recorder)
        if record.outcome != COMPLETED:
            return failed(record.outcome, record.error)
        return StepResult(record.answer)

    def _recorded(self, recorder: Recorder, key: Key) -> TurnRecord | None:
        """None too where its calls have been deleted."""
        gateway = recorder.trial.gateway
        record = read_record(call) if (call := gateway.find(APPS, key)) else None
        is_whole = record and all(gateway.find(step.model, step.key) for step in record.calls)
        return record if is_whole else None

    def _check_it_may_run(self, recorder: Recorder, request: Json) -> None:
        trial, place = recorder.trial, recorder.place
        of_format_1 = trial.gateway.cassette(self.routes.own.name).by_recording.get("", {})
        has_no_answer = not any(key.place == place for key in trial.gateway.cassette(APPS).calls)
        is_old = has_no_answer and any(key.place.startswith(f"{place}/") for key in of_format_1)
        if is_old and not trial.reruns_apps:
            raise InputError(
                f"The recording of '{self.name}' has its calls but not its answers. Add "
                "--rerun-apps once. That runs the app against those calls, and keeps its answers."
            )
        if not trial.services or not (trial.recording or trial.reruns_apps):
            raise ReplayMiss(trial.gateway.cassette(APPS).explain_miss(place, request, dict))

    async def _run(self, request: Json, ctx: Context, last: TurnRecord | None) -> TurnRecord:
        recorder = recorder_of(ctx)
        assert recorder.trial.services
        steps = sorted(last.calls, key=lambda step: step.start) if last else []
        turn = Turn(
            self.name,
            self.routes,
            recorder,
            self.pulse or Pulse(),
            [s.key for s in steps],
            self._written_ids,
        )
        access = Access(
            input=request["input"],
            instructions=request["instructions"],
            history=ctx.history,
            conversation=ctx.state.get("conversation") or new_conversation(),
            model=self.routes.own.sent_name,
            ending=recorder.trial.ending,
            caller=turn,
            timeline=turn.timeline,
            services=recorder.trial.services,
        )
        version, answer, failure = self._version, "", None
        app = asyncio.create_task(self.launch(access))
        try:
            answer = await turn.watch(app, self.timeout_s)
        except Failure as error:
            failure = error
        finally:
            ended = turn.timeline.now() if turn.timeline.has_begun else 0
            await turn.end(app)
        timeline = turn.timeline
        startup = timeline.startup_s
        record = TurnRecord(
            conversation=access.conversation,
            version=version,
            answer=well_formed(answer),
            seconds=round(max(0, ((not failure and timeline.answered_at) or ended) - startup), 6),
            startup_s=round(startup, 6),
            calls=[replace(step, start=round(step.start - startup, 6)) for step in turn.calls],
            tools=[replace(step, start=round(step.start - startup, 6)) for step in turn.tools],
            takes_the_suites_tools=access.takes_the_suites_tools,
            unknown_calls=access.unknown_calls,
        )
        if not failure:
            return record
        # An app that dies of a refused call fails as a built-in pattern would.
        outcome = (failure.outcome == "app_crash" and turn.last_failure) or failure.outcome
        message = "\n".join([str(failure), *access.error_lines[-ERROR_LINES:]])
        return replace(record, outcome=outcome, error=redact_error(well_formed(message)))

    async def _replay_tools(self, record: TurnRecord, recorder: Recorder) -> None:
        """The suite's tools bring the world to the state that the grader looks at."""
        trace = recorder.trial.trace
        trace.is_outdated |= has_changed(record.version, self._version)
        for step in record.tools:
            action, _ = await use_tool(recorder, step.name, step.arguments)
            trace.is_outdated |= digest(action.result, 8) != step.result_hash

    def _show(self, record: TurnRecord, seen: list[Seen], recorder: Recorder) -> None:
        show_traffic(record, seen, recorder)
        trace = recorder.trial.trace
        recorder.branch.clock = round(recorder.span.start + record.seconds, 6)
        trace.startup_s += record.startup_s
        remarks = {*trace.remarks, *differences(self.name, seen, self.baseline, self.routes)}
        silent = f"{self.name} made no metered call on some tasks. Does it use our URL?"
        unknown = (
            f"Some calls of {self.name} could not be tied to a trial. "
            "The trials beside them have an unknown cost."
        )
        has_called = any(span.call for span in trace.spans())
        remarks.discard(silent)
        if not has_called and record.outcome == COMPLETED:
            remarks.add(silent)
        if record.unknown_calls:
            remarks.add(unknown)
        if any(step.start < 0 for step in record.calls):
            remarks.add(
                f"{self.name} calls a model as it starts, and each task is charged for that."
            )
        expected = {one["name"] for one in recorder.trial.task.expected_tools or []}
        if any(NO_RESULT in span.marks and span.name in expected for span in trace.spans()):
            remarks.add(
                f"Some expected calls of {self.name} count as made because its model asked for "
                "them. Their results were not seen, so the app may not have run them."
            )
        trace.metered = has_called and unknown not in remarks
        trace.remarks = sorted(remarks)
