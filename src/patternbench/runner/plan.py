"""What a run will do. It is plain data: making it calls no model and writes no file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from patternbench.models.settings import Model
from patternbench.results.info import RunInfo
from patternbench.suites.task import Task
from patternbench.trials.judging import Judging
from patternbench.trials.trial import Limits
from patternbench.workspace.config import RunSettings
from patternbench.workspace.designs import Design
from patternbench.workspace.suites import LoadedSuite


@dataclass(frozen=True, kw_only=True)
class SuitePlan:
    loaded: LoadedSuite
    settings: RunSettings
    limits: Limits
    tasks: Sequence[Task]
    """In the order in which they run."""
    examples: Sequence[Task]
    """As many as any of the designs is shown."""
    designs: Sequence[Design]
    judge: Judging | None
    user_model: Model | None
    user_judge: Model | None
    """Who plays the user, if any task has a brief, and who checks that."""
    models: Mapping[str, Model]
    cassettes: Path
    reruns_apps: bool

    @property
    def patterns(self) -> list[str]:
        return [design.name for design in self.designs]

    @property
    def trial_count(self) -> int:
        return len(self.tasks) * len(self.designs) * self.settings.repeats


@dataclass(frozen=True, kw_only=True)
class Plan:
    suites: Sequence[SuitePlan]
    record: bool
    info: RunInfo

    @property
    def settings(self) -> RunSettings:
        """Its limits on calls, spending and concurrency are the same for every suite."""
        return self.suites[0].settings

    @property
    def models(self) -> dict[str, Model]:
        return {name: model for suite in self.suites for name, model in suite.models.items()}
