"""Judging given answers: a run of an agent that says them, with a run's budget and cassettes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from patternbench.api.background import Driver
from patternbench.api.result import results_of
from patternbench.api.running import Job
from patternbench.errors import InputError
from patternbench.results.labels import Labelled
from patternbench.results.table import Results
from patternbench.suites.suite import Judge
from patternbench.suites.tables.table import Records
from patternbench.text import unknown
from patternbench.trials.context import Context, recorder_of
from patternbench.trials.step_result import StepResult
from patternbench.workspace.workspace import Workspace


@dataclass
class _Reciter:
    answers: Mapping[str, str]
    name: str = "labelled"
    usual_calls = 0

    async def execute(self, input: str, ctx: Context) -> StepResult:
        return StepResult(self.answers[recorder_of(ctx).trial.task.id])


def judge_answers(
    source: str, labelled: list[Labelled], flags: dict[str, Any], drive: Driver
) -> Results:
    judge = _judge_of(flags.get("suite"))
    if not flags.get("suite") and not flags.get("criteria"):
        judge = replace(judge, criteria=labelled[0].common_criteria.splitlines())
    if not (model := flags.get("judge_model") or judge.model):
        raise InputError("Name the judge's model with --judge-model.")
    by_id = {one.key: one for one in labelled}
    rows = [(one.place, one.task | {"id": id}) for id, one in by_id.items()]
    reciter = _Reciter({id: one.answer for id, one in by_id.items()})
    options = {name: value for name, value in flags.items() if name != "suite"}
    options |= {"model": model, "grader": judge, "patterns": {reciter.name: lambda team: reciter}}
    every_answer_once = {"repeats": 1, "limit": len(rows), "until_decided": False}
    options |= every_answer_once | {"baseline": reciter.name}
    return results_of(Job(Records(source, rows), options).run(drive))


def _judge_of(suite: str | None) -> Judge:
    config = Workspace().config
    if not suite:
        return Judge(model=next(iter(config.run.models), None))
    if not (settings := config.suites.get(suite)):
        raise InputError(unknown("suite of bench.toml", suite, config.suites))
    model = settings.judge_model or next(iter(config.run.models), None)
    return Judge(settings.rubric or Judge.rubric, model, settings.criteria)
