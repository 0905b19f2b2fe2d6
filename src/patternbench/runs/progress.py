"""The progress bar of a recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)

from patternbench.analysis import units
from patternbench.models.budget import Budget


@dataclass
class Bar:
    progress: Progress
    task: TaskID
    total: int

    def advance(self) -> None:
        self.progress.update(self.task, advance=1)

    def drop(self, trials: int) -> None:
        self.total -= trials
        self.progress.update(self.task, total=self.total)


@dataclass
class _Spent:
    """Read at each refresh, so that the bar moves with every call and not only every trial."""

    budget: Budget

    def __format__(self, _: str) -> str:
        spent = self.budget
        cost = f", {units.dollars(spent.cost)}" if spent.cost else ""
        return f"{spent.calls:,} calls, {spent.tokens:,} tokens{cost}"


@contextmanager
def progress_bar(console: Console, total: int, budget: Budget) -> Iterator[Bar]:
    columns = (
        BarColumn(bar_width=16),
        MofNCompleteColumn(),
        TextColumn("trials, {task.fields[spent]},"),
        TimeRemainingColumn(),
        TextColumn("left"),
    )
    with Progress(
        *columns, console=console, refresh_per_second=2, speed_estimate_period=600
    ) as progress:
        task = progress.add_task("", total=total, spent=_Spent(budget))
        yield Bar(progress, task, total)
