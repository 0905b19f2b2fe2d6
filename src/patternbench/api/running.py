"""`run` and `arun`."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any, Unpack

from patternbench.api.background import Driver, in_background
from patternbench.api.command_line import command_line
from patternbench.api.inputs import read_agents, read_patterns, suite_sources
from patternbench.api.notebook import notebook_progress
from patternbench.api.reporting import VerdictOptions
from patternbench.api.result import Folder, Result
from patternbench.errors import RESUME, Error, Interrupted, Unfinished, resumable
from patternbench.reports.files import check_fit_for_a_run
from patternbench.runner.events import Event
from patternbench.runner.options import Options, check_names, parse
from patternbench.runner.plan import SuitePlan
from patternbench.runner.planning import make_plan
from patternbench.runner.run import Run
from patternbench.suites.suite import Grader, Judge
from patternbench.workspace.workspace import Pattern, Workspace

App = str | Callable[..., Any]


class TrialOptions(VerdictOptions, total=False):
    """The flags that `run` and `search` share, and the last three, which only Python has."""

    patterns: str | Mapping[str, Pattern] | Iterable[str | Pattern | Mapping[str, Pattern]] | None
    model: str | Sequence[str] | None
    base_url: str | None
    record: bool
    limit: int | None
    examples: int | None
    concurrency: int | None
    max_calls: int | None
    max_cost: float | None
    price_as: str | None
    instructions: str | None
    grader: str | Grader | Judge | None
    criteria: str | Iterable[str] | None
    judge_model: str | None
    input_column: str | None
    input_template: str | None
    expected_column: str | None
    group_column: str | None
    user_column: str | None
    user_model: str | None
    check_user: bool | None
    agent: App | Mapping[str, App] | Iterable[App] | None
    cassettes: Folder | None
    out: Folder | None
    name: str | None
    workspace: Folder | None
    on_event: Callable[[Event], object] | None


class RunOptions(TrialOptions, total=False):
    rerun_apps: bool
    repeats: int | None
    until_decided: bool | None
    knob: str | None


def run(tasks: Any = None, **options: Unpack[RunOptions]) -> Result:
    """Runs patterns on tasks and compares them. Nothing reaches a model without `record=True`.

    `tasks` is a path, a suite's name, a Suite, a list of dicts or a DataFrame. The keywords are the
    flags of `patternbench run`, such as `patterns`, `model`, `base_url`, `limit` and `max_cost`.
    It raises InputError for bad input, and Unfinished or Interrupted for a run that stopped early.
    """
    return carry_out(Job, tasks, options)


def carry_out(kind: type["Job"], tasks: Any, options: Mapping[str, Any]) -> Result:
    try:
        return kind(tasks, options).run(in_background)
    except (Error, Interrupted) as error:
        raise error.with_traceback(None) from error.__cause__  # Our own frames explain nothing.


async def arun(tasks: Any = None, **options: Unpack[RunOptions]) -> Result:
    """As `run`, on the caller's event loop. Cancelling it keeps what was paid for."""
    job = Job(tasks, options)
    with resumable():
        await asyncio.to_thread(job.prepare)
        try:
            await job.play()
        except asyncio.CancelledError:
            job.result()
            raise
        return await asyncio.to_thread(job.finish)


class Job:
    """One run, from its arguments to its Result."""

    keywords = RunOptions.__optional_keys__

    def __init__(self, tasks: Any, options: Mapping[str, Any]) -> None:
        check_names(options, self.keywords)
        flags: dict[str, Any] = dict(options)
        self._root = Path(flags.pop("workspace", None) or "")
        self._out = self._root / out if (out := flags.pop("out", None)) else None
        self._on_event = flags.pop("on_event", None) or notebook_progress()
        self._sources = suite_sources(tasks)
        self._agents = read_agents(flags.pop("agent", None))
        names, self._patterns = read_patterns(flags.pop("patterns", None))
        self._options = parse(Options, flags | {"patterns": names or None})
        self._run: Run | None = None
        self._playing: asyncio.Task[None] | None = None

    def run(self, drive: Driver) -> Result:
        with resumable():
            try:
                drive(self.prepare, self.play)
            except KeyboardInterrupt:
                interrupted = Interrupted(RESUME)
                interrupted.result = self.result()
                raise interrupted from None
            return self.finish()

    def prepare(self) -> None:
        if self._out:
            check_fit_for_a_run(self._out)
        self._run = self._planned(Workspace(self._root, self._patterns, self._agents))

    def _planned(self, workspace: Workspace) -> Run:
        verb = "run" if self._options.knob is None else "sweep"
        plan = make_plan(workspace, self._sources, self._options, self._command(verb))
        for suite, info in zip(plan.suites, plan.info.suites, strict=True):
            info.to_record = self._command_to_record(suite) if plan.info.command else ""
        return Run(plan)

    async def play(self) -> None:
        """Only the first cancellation is passed on. More would cut off paid replies."""
        self._playing = playing = asyncio.create_task(self._follow_events())
        try:
            await asyncio.shield(playing)
        except asyncio.CancelledError:
            playing.cancel()
            while not playing.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([playing])
            raise

    async def _follow_events(self) -> None:
        assert self._run
        async with aclosing(self._run.events()) as events:
            async for event in events:
                if inspect.isawaitable(handled := self._on_event(event)):
                    await handled

    def finish(self) -> Result:
        assert self._run
        result = self.result()
        if result and self._run.is_finished:
            return result
        unfinished = Unfinished(f"{self._run.problem}\n{RESUME}")
        unfinished.result = result
        raise unfinished

    def result(self) -> Result | None:
        """Of the tasks that finished, and saved if the caller asked for that."""
        has_ended = self._playing and self._playing.done()
        if not (has_ended and self._run and (results := self._run.take_results())):
            return None
        result = Result(results)
        if self._out:
            result.save(self._out)
        return result

    def _command(self, verb: str) -> str:
        options, agents = self._options, self._agents
        if (
            options.name
            or self._root != Path()
            or self._patterns
            or any(one.function for one in agents.values())
        ):
            return ""
        return command_line(verb, self._sources, self._flags())

    def _command_to_record(self, suite: SuitePlan) -> str:
        """For more tasks of one suite. It is the same from a replay as from its recording."""
        settings = suite.settings
        flags = self._flags() | {"limit": None, "until_decided": None, "knob": None}
        flags |= {"patterns": ",".join(suite.patterns), "model": settings.model}
        for name in ("repeats", "examples"):
            is_usual = getattr(settings, name) == getattr(Options(), name)
            flags[name] = None if is_usual else getattr(settings, name)
        return "" if suite.loaded.knob else command_line("run", [suite.loaded.source], flags)

    def _flags(self) -> dict[str, Any]:
        options = self._options
        return {name: getattr(options, name) for name in options.model_fields_set} | {
            "patterns": ",".join(options.patterns) or None,
            "agent": [f"{name}={one.command}" for name, one in self._agents.items()],
            "knob": options.knob or None,
        }
