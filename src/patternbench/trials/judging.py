"""Asking a model to grade an answer. Its calls are recorded, and traced apart from the design's."""

from collections.abc import Sequence
from dataclasses import dataclass

from patternbench.errors import GraderError
from patternbench.files import digest
from patternbench.graders import judge
from patternbench.models.settings import Model
from patternbench.results.trace import Span
from patternbench.suites.suite import Attempt, Grade, Judge
from patternbench.suites.task import Task
from patternbench.text import as_text
from patternbench.trials.aside import ask_aside
from patternbench.trials.step_result import describe, transcript
from patternbench.trials.structured import object_of
from patternbench.trials.trial import Trial
from patternbench.trials.worker import Worker


@dataclass(frozen=True)
class Judging:
    settings: Judge
    model: Model

    def key(self, tasks: Sequence[Task], suite: str) -> str:
        """The same for the same model and standard. Tasks' own criteria hold for one suite only."""
        common = judge.standard_for(self.settings, Task("", "")).instructions
        own = suite if any(task.criteria for task in tasks) else ""
        return digest(as_text([self.model.sent_name, common, own]))

    async def grade(self, trial: Trial, attempt: Attempt) -> Grade:
        standard = judge.standard_for(self.settings, attempt.task)
        schema = object_of(**standard.fields)
        worker = Worker("grader", standard.instructions, self.model, schema=schema, remembers=False)
        trace = trial.trace
        trace.grading = trace.grading or Span("grader", "grader", 0)
        case = judge.case(attempt.task, _work(attempt))
        place = f"{trace.family}/repeat#{trace.repeat}/grading"
        result = await ask_aside(trial, worker, case, trace.grading, place)
        if isinstance(standard, judge.ByCriteria):  # For a sample.
            own = attempt.task.criteria
            common = [one for one in standard.criteria if one not in own]
            trace.grading.input = as_text({"common_criteria": common, "criteria": own})
        if not result.success:
            raise GraderError(f"The judge failed. {result.error}")
        return standard.grade(result.data)


def _work(attempt: Attempt) -> str:
    if attempt.task.user:
        return describe(
            attempt.actions, transcript(zip(attempt.inputs, attempt.answers, strict=False))
        )
    return describe(attempt.actions, "\n\n".join(attempt.answers))
