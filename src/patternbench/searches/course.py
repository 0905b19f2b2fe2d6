"""A search from start to end: choose in rounds, then check the pick on held-out tasks."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from threadpoolctl import ThreadpoolController

from patternbench.files import digest
from patternbench.searches.belief import Belief
from patternbench.searches.evidence import Evidence
from patternbench.searches.journal import Journal, Step
from patternbench.searches.opening import Opening
from patternbench.searches.problem import Bench, Outcome, Problem, Trial
from patternbench.searches.purse import Purse, Round
from patternbench.searches.rounds import useful_trials


class Search:
    def __init__(self, problem: Problem, bench: Bench, cap: float, journal: Journal) -> None:
        self.problem, self.purse = problem, Purse(problem, cap)
        self._bench, self._journal = bench, journal
        designs = len(problem.options)
        self.choosing = Evidence(designs, len(problem.choosing))
        self.checking = Evidence(designs, len(problem.held_out))
        self.spent_by_last_trial = np.zeros(designs)
        """When each design last ran a task of those that choose."""
        self._numbers = {option.name: number for number, option in enumerate(problem.options)}
        self._opening = Opening(problem)
        self._belief: Belief | None = None
        self._last: Step | None = None
        goal = problem.criteria.model_dump_json(exclude_defaults=True)
        self._state = digest(repr((*self._numbers, problem.baseline, problem.choosing, goal)))

    @property
    def belief(self) -> Belief | None:
        """From the tasks that choose, and never from those that are held out."""
        if not self._belief and self.choosing.is_graded.any():
            self._belief = Belief(self.problem, self.choosing)
            self.purse.usual = self._belief.spends.mean
        return self._belief

    @property
    def pick(self) -> int | None:
        if self._last and self._last.stage != "choose":
            return self._numbers.get(self._last.pick or "")
        return self.belief.pick if self.belief else None

    @property
    def finalists(self) -> list[int]:
        baseline, pick = self.problem.baseline, self.pick
        return [baseline] if pick is None or pick == baseline else [baseline, pick]

    @property
    def checked(self) -> int:
        """Held-out tasks."""
        return int(self.checking.counts[self.finalists].min())

    async def run(self) -> None:
        threads, cap = ThreadpoolController(), self.purse.cap
        while not (self._last and self._last.stage == "end" and self._last.cap == cap):
            if not (step := self._journal.next_step(self._state, cap)):
                with threads.limit(limits=1):  # On matrices this small, more only get in the way.
                    self._journal.add(step := self._decide())
            await self._take(step)

    def _decide(self) -> Step:
        last = self._last if self._last and self._last.cap == self.purse.cap else None
        was_cut = last and last.paid_until_cut is not None
        is_checking = last and last.stage == "check"
        if not was_cut and not is_checking:
            kept = self.purse.kept_for(self.finalists, self.checking) if self.belief else 0
            if round := self._next_round(kept):
                return self._step("choose", round, kept)
        if self.belief and not (was_cut and is_checking):
            count = self.purse.to_check(self.finalists, self.checking)
            if count > self.checked:
                return self._step("check", dict.fromkeys(self.finalists, count))
        return self._step("end", {})

    def _next_round(self, kept: float) -> Round:
        counts, purse = self.choosing.counts, self.purse
        if not (belief := self.belief):  # Nothing says yet what a trial costs, so they go singly.
            first = self._opening.designs[0]
            return {first: int(counts[first]) + 1} if counts[first] < self.choosing.tasks else {}
        opening = purse.to_choose(self._opening.trials(belief, purse.cap), self.choosing, kept)
        rounds = (purse.to_choose(one, self.choosing, kept) for one in useful_trials(belief))
        return opening or next(filter(None, rounds), {})

    def _step(
        self, stage: Literal["choose", "check", "end"], round: Round, kept: float = 0
    ) -> Step:
        options, pick = self.problem.options, None if stage == "choose" else self.pick
        return Step(
            after=self._state,
            cap=self.purse.cap,
            stage=stage,
            tasks={options[design].name: count for design, count in round.items()},
            pick=None if pick is None else options[pick].name,
            kept=kept,
        )

    async def _take(self, step: Step) -> None:
        purse, trials = self.purse, self._trials(step)
        _, evidence = self._stage(step)
        outcomes, paid = await self._bench.run(trials, purse.room - step.kept, purse.room)
        if len(outcomes) < len(trials):
            self._journal.add(step := self._cut_short(step, outcomes, paid))
            trials = self._trials(step)
        purse.spent += paid if step.paid_until_cut is None else step.paid_until_cut
        for trial in trials:
            evidence.add(trial[0], outcomes[trial])
            purse.note(trial, outcomes[trial].spend)
        if step.stage == "choose":
            self.spent_by_last_trial[[design for design, _ in trials]] = purse.spent
            self._belief = None
        seen = [
            f"{one.grade:.6g} {one.cost:.6g} {one.spend:.6g}"
            for one in map(outcomes.__getitem__, trials)
        ]
        self._state, self._last = digest(step.model_dump_json() + " ".join(seen)), step

    def _stage(self, step: Step) -> tuple[Sequence[int], Evidence]:
        """Its tasks, and the trials on them so far."""
        if step.stage == "choose":
            return self.problem.choosing, self.choosing
        return self.problem.held_out, self.checking

    def _trials(self, step: Step) -> list[Trial]:
        tasks, evidence = self._stage(step)
        counts = evidence.counts
        ends = {self._numbers[name]: end for name, end in step.tasks.items()}
        return [
            (design, task) for design, end in ends.items() for task in tasks[counts[design] : end]
        ]

    def _cut_short(self, step: Step, outcomes: Mapping[Trial, Outcome], paid: float) -> Step:
        """Each design keeps its tasks up to the first that did not end."""
        tasks, _ = self._stage(step)
        ends = dict(step.tasks)
        for design, task in self._trials(step):
            if (design, task) not in outcomes:
                name = self.problem.options[design].name
                ends[name] = min(ends[name], tasks.index(task))
        return step.model_copy(
            update={"cap": self.purse.cap, "tasks": ends, "paid_until_cut": paid}
        )
