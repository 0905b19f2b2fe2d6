"""The trials so far. Each design has run some first tasks of one list, so all are paired."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from patternbench.results.columns import Floats
from patternbench.searches.problem import Outcome


class Evidence:
    def __init__(self, designs: int, tasks: int) -> None:
        self.counts = np.zeros(designs, np.intp)
        """How far down the list each design is."""
        self.tasks = tasks
        self.calls: list[Counter[str]] = [Counter() for _ in range(designs)]
        """Each design's, by model."""
        self._cells = np.zeros((4, designs, tasks))
        self.grades, self.costs, self.spends, self.seconds = self._cells

    def add(self, design: int, outcome: Outcome) -> None:
        self._cells[:, design, self.counts[design]] = (
            outcome.grade,
            outcome.cost,
            outcome.spend,
            outcome.seconds,
        )
        self.calls[design].update(outcome.models)
        self.counts[design] += 1

    @property
    def has_run(self) -> NDArray[np.bool]:
        """As [design, task], up to the last task that any has run."""
        return np.arange(self.counts.max()) < self.counts[:, None]

    @property
    def is_graded(self) -> NDArray[np.bool]:
        return self.has_run & ~np.isnan(self.grades[:, : self.counts.max()])

    def filled_grades(self) -> Floats:
        """A trial with no grade gets what its design and its task suggest.

        To leave its task out for all would, among many designs, leave out nearly every task.
        """
        known = self.is_graded
        grades = np.where(known, self.grades[:, : known.shape[1]], 0)
        usual = grades.sum() / known.sum()
        of_designs = (grades.sum(axis=1, keepdims=True) + usual) / (known.sum(axis=1)[:, None] + 1)
        of_tasks = (known * (grades - of_designs)).sum(axis=0) / (known.sum(axis=0) + 1)
        return np.where(self.has_run & ~known, of_designs + of_tasks, grades)
