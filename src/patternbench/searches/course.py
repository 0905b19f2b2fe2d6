"""A search from start to end: choose in rounds, then check the pick on held-out tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from functools import cached_property

import numpy as np
from threadpoolctl import ThreadpoolController

from patternbench.files import digest
from patternbench.searches.belief import Belief
from patternbench.searches.evidence import Evidence
from patternbench.searches.journal import Journal, Step
from patternbench.searches.likeness import likenesses
from patternbench.searches.problem import Bench, OverCap, Problem
from patternbench.searches.rounds import Round, opening, useful_trials

KEPT_FOR_THE_CHECK = 0.2
"""Of the cap, at most."""
_ROOM_FOR_ERROR = 1.5
_UNTRIED_MAY_COST = 3
"""Times what is expected of it."""


class Search:
    def __init__(self, problem: Problem, bench: Bench, cap: float, journal: Journal) -> None:
        self.problem, self.cap = problem, cap
        self._bench, self._journal = bench, journal
        designs = len(problem.options)
        self.choosing = Evidence(designs, len(problem.choosing))
        self.checking = Evidence(designs, len(problem.held_out))
        self.spent = 0.0
        self.spent_by_last_trial = np.zeros(designs)
        """When each design last ran a task of those that choose."""
        self._numbers = {option.name: number for number, option in enumerate(problem.options)}
        self._features = likenesses(problem.options)
        self._opening = opening(problem.options, problem.baseline)
        self._longest_task = np.ones(designs)
        self._dearest_trial = np.zeros(designs)
        self._last: Step | None = None
        self._state = digest(repr((*self._numbers, problem.baseline, problem.choosing)))
        self._state = digest(self._state + problem.criteria.model_dump_json(exclude_defaults=True))

    @cached_property
    def belief(self) -> Belief | None:
        """From the tasks that choose, and never from those that are held out."""
        has_grades = self.choosing.is_graded.any()
        return Belief(self.problem, self.choosing, self._features) if has_grades else None

    @property
    def pick(self) -> int | None:
        if self._last and self._last.stage != "choose":
            return self._numbers.get(self._last.pick or "")
        return self.belief.pick if self.belief else None

    @property
    def finalists(self) -> list[int]:
        baseline = self.problem.baseline
        return [baseline] if self.pick in (None, baseline) else [baseline, self.pick or 0]

    @property
    def checked(self) -> int:
        """Held-out tasks."""
        return int(self.checking.counts[self.finalists].min())

    async def run(self) -> None:
        threads = ThreadpoolController()
        while not (self._last and self._last.stage == "end" and self._last.cap == self.cap):
            if not (step := self._journal.next_step(self._state, self.cap)):
                with threads.limit(limits=1):  # On matrices this small, more only get in the way.
                    self._journal.add(step := self._decide())
            try:
                await self._take(step)
            except OverCap as cut:
                self._journal.add(step := self._step("end", {}, lost=cut.paid))
                await self._take(step)

    def _decide(self) -> Step:
        has_chosen = self._last and self._last.stage == "check" and self._last.cap == self.cap
        if not has_chosen and (round := self._next_round()):
            return self._step("choose", round)
        if round := self._next_check():
            return self._step("check", round)
        return self._step("end", {})

    def _step(self, stage: str, round: Round, lost: float = 0) -> Step:
        options, pick = self.problem.options, self.pick
        return Step.model_validate(
            {
                "after": self._state,
                "cap": self.cap,
                "stage": stage,
                "tasks": {options[design].name: count for design, count in round.items()},
                "pick": None if stage == "choose" or pick is None else options[pick].name,
                "lost": lost,
            }
        )

    async def _take(self, step: Step) -> None:
        evidence = self.choosing if step.stage == "choose" else self.checking
        round = {self._numbers[name]: count for name, count in step.tasks.items()}
        tasks, counts = self._tasks_of(evidence), evidence.counts
        trials = [(one, task) for one, end in round.items() for task in tasks[counts[one] : end]]
        # The stop comes before the cap, since calls that are in flight must still be paid.
        limit = self.cap - self.spent - (_ROOM_FOR_ERROR - 1) * self._dearest(trials)
        outcomes, paid = await self._bench.run(trials, limit) if trials else ([], 0)
        self.spent += paid + step.lost
        for (design, task), outcome in zip(trials, outcomes, strict=True):
            evidence.add(design, outcome)
            self._dearest_trial[design] = max(self._dearest_trial[design], outcome.spend)
            self._longest_task[design] = max(self._longest_task[design], self.problem.lengths[task])
        if step.stage == "choose":
            self.spent_by_last_trial[list(round)] = self.spent
            vars(self).pop("belief", None)
        seen = [f"{value:.6g}" for outcome in outcomes for value in astuple(outcome)[:3]]
        self._state, self._last = digest(step.model_dump_json() + " ".join(seen)), step

    def _next_round(self) -> Round:
        counts = self.choosing.counts
        if not self.belief:  # Nothing says yet what a trial costs, so they go one by one.
            design, count = self._opening[0], int(counts[self._opening[0]])
            return self._affordable([(design, min(count + 1, self.choosing.tasks))], self.choosing)
        unopened = [(design, 1) for design in self._opening if not counts[design]]
        return self._affordable(unopened, self.choosing) or self._affordable(
            useful_trials(self.belief), self.choosing
        )

    def _next_check(self) -> Round:
        wanted = [
            (design, count)
            for count in range(self.checked + 1, self.checking.tasks + 1)
            for design in self.finalists
        ]
        round = self._affordable(wanted, self.checking) if self.belief else {}
        count = min(round.get(one, int(self.checking.counts[one])) for one in self.finalists)
        return dict.fromkeys(self.finalists, count) if count > self.checked else {}

    def _affordable(self, wanted: Iterable[tuple[int, int]], evidence: Evidence) -> Round:
        """As many of these as cannot pass the cap, and leave enough for the check."""
        is_choosing, tasks = evidence is self.choosing, self._tasks_of(evidence)
        room = self.cap - self.spent
        to_spend = room - (self._kept_for_the_check() if is_choosing else 0)
        tried = np.flatnonzero(self.choosing.counts).tolist()
        for_one_check = max(map(self._one_check, tried), default=0)
        round: Round = {}
        for design, count in wanted:
            for_one_check = max(for_one_check, self._one_check(design)) if is_choosing else 0
            for place in range(round.get(design, evidence.counts[design]), count):
                room -= _ROOM_FOR_ERROR * self._dearest([(design, tasks[place])])
                to_spend -= self._expected(design)
                if room < for_one_check or to_spend < 0:
                    return round
                round[design] = place + 1
        return round

    def _one_check(self, pick: int) -> float:
        """The room that the first held-out task needs."""
        finalists, task = {pick, self.problem.baseline}, self.problem.held_out[0]
        return _ROOM_FOR_ERROR * self._dearest((design, task) for design in finalists)

    def _kept_for_the_check(self) -> float:
        left = self.checking.tasks - self.checking.counts
        needed = sum(int(left[design]) * self._expected(design) for design in self.finalists)
        return min(KEPT_FOR_THE_CHECK * self.cap, needed + self._one_check(self.finalists[-1]))

    def _expected(self, design: int) -> float:
        if self.belief:
            return float(self.belief.spends.mean[design])
        return self.problem.options[design].guess

    def _dearest(self, trials: Iterable[tuple[int, int]]) -> float:
        """What these may take, going by each design's dearest trial and the length of the task."""
        total = 0.0
        for design, task in trials:
            seen = self._dearest_trial[design]
            longer = max(1, self.problem.lengths[task] / self._longest_task[design])
            total += seen * longer if seen else _UNTRIED_MAY_COST * self._expected(design)
        return total

    def _tasks_of(self, evidence: Evidence) -> Sequence[int]:
        return self.problem.choosing if evidence is self.choosing else self.problem.held_out
