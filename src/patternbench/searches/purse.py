"""Which trials a search can afford, with enough kept back for its check."""

from collections.abc import Iterable, Sequence

import numpy as np

from patternbench.results.columns import Floats
from patternbench.searches.evidence import Evidence
from patternbench.searches.problem import Problem, Trial

KEPT_FOR_THE_CHECK = 0.2
"""Of the cap, at most."""
_ROOM_FOR_ERROR = 1.5
_UNTRIED_MAY_TAKE = 5
"""Times what is expected of a design that has not run yet."""

Round = dict[int, int]
"""The number of tasks that each of some designs will have run."""


class Purse:
    def __init__(self, problem: Problem, cap: float) -> None:
        self.cap, self.spent = cap, 0.0
        self._problem, self._options = problem, problem.options
        self.usual: Floats = np.array([option.guess for option in self._options], float)
        """What a trial of each design takes."""
        self._dearest, self._longest, self._characters, self._trials = np.zeros(
            (4, len(self.usual))
        )

    @property
    def room(self) -> float:
        return self.cap - self.spent

    def note(self, trial: Trial, spend: float) -> None:
        design, length = trial[0], self._problem.lengths[trial[1]]
        self._dearest[design] = max(self._dearest[design], spend)
        self._longest[design] = max(self._longest[design], length)
        self._characters[design] += length
        self._trials[design] += 1

    def kept_for(self, finalists: Sequence[int], checking: Evidence) -> float:
        """Enough to check these on all the held-out tasks, and any tried design on one.

        That is held to a share of the cap, or one runaway trial would end the search.
        """
        held_out = self._problem.held_out
        left = [(one, task) for one in finalists for task in held_out[checking.counts[one] :]]
        for_all = sum(map(self._expected, left)) + max(map(self._at_worst, left), default=0)
        most, tried = KEPT_FOR_THE_CHECK * self.cap, np.flatnonzero(self._trials).tolist()
        for_one = max(self._one_check([self._problem.baseline, design]) for design in tried)
        return max(min(most, max(for_all, for_one)), self._one_check(finalists))

    def to_choose(
        self, wanted: Iterable[tuple[int, int]], choosing: Evidence, kept: float
    ) -> Round:
        """As many of these as leave `kept`, and enough to check the design that they are for."""
        room, round = self.room, Round()
        for design, count in wanted:
            needed = max(kept, self._one_check([self._problem.baseline, design]))
            for place in range(round.get(design, choosing.counts[design]), count):
                trial = design, self._problem.choosing[place]
                if room - self._at_worst(trial) < needed:
                    break
                room -= self._expected(trial)
                round[design] = place + 1
        return round

    def to_check(self, finalists: Sequence[int], checking: Evidence) -> int:
        """The number of held-out tasks that they can all reach."""
        room, held_out = self.room, self._problem.held_out
        for place, task in enumerate(held_out):
            due = [one for one in finalists if checking.counts[one] <= place]
            expected = sum(self._expected((one, task)) for one in due)
            if room < expected:
                return place
            room -= _ROOM_FOR_ERROR * expected
        return len(held_out)

    def _one_check(self, finalists: Iterable[int]) -> float:
        return sum(self._at_worst((one, self._problem.held_out[0])) for one in set(finalists))

    def _expected(self, trial: Trial) -> float:
        design = trial[0]
        mean_length = self._characters[design] / max(self._trials[design], 1)
        return self._usual(design) + self._for_length(trial, mean_length)

    def _at_worst(self, trial: Trial) -> float:
        design = trial[0]
        seen = max(self._dearest[design], self._usual(design))
        seen += self._for_length(trial, self._longest[design])
        return float(max(_ROOM_FOR_ERROR * seen, seen + self._options[design].dearest_call))

    def _usual(self, design: int) -> float:
        return float(self.usual[design]) * (1 if self._trials[design] else _UNTRIED_MAY_TAKE)

    def _for_length(self, trial: Trial, known: float) -> float:
        design, task = trial
        return self._options[design].per_character * max(0, self._problem.lengths[task] - known)
