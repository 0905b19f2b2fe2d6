"""Finished tables of results, on which the product's search runs as it would on a model."""

import asyncio
import math
from dataclasses import dataclass

import numpy as np

from patternbench.results.names import split_name
from patternbench.results.results_file import read_rows
from patternbench.searches.course import Search
from patternbench.searches.journal import Journal
from patternbench.searches.problem import Option, Outcome, Problem, split_tasks


@dataclass
class Table:
    """Its arrays are [design, task], with NaN in a missing cell."""

    names: list[str]
    grades: np.ndarray
    costs: np.ndarray

    @classmethod
    def read(cls, path):
        rows, _ = read_rows(path, "table")
        names = {name: n for n, name in enumerate(dict.fromkeys(row.pattern for row in rows))}
        tasks = {task: n for n, task in enumerate(dict.fromkeys(row.task for row in rows))}
        grades, costs, trials = np.zeros((3, len(names), len(tasks)))
        for row in rows:
            grade = row.success if row.score is None else row.score
            if grade is not None and row.cost_usd is not None:
                cell = names[row.pattern], tasks[row.task]
                grades[cell] += grade
                costs[cell] += row.cost_usd
                trials[cell] += 1
        if not trials.any():
            raise SystemExit(f"{path} has no row with both a grade and a cost_usd.")
        trials[trials == 0] = np.nan
        return cls(list(names), grades / trials, costs / trials)

    @property
    def whole_cost(self):
        return float(np.nansum(self.costs))

    def shuffled(self, seed):
        order = np.random.default_rng(seed).permutation(self.grades.shape[1])
        return Table(self.names, self.grades[:, order], self.costs[:, order])

    async def run(self, trials, to_spend, room):
        """A missing cell is a trial that could not be graded, at the design's usual cost."""
        outcomes, paid = {}, 0
        for design, task in sorted(trials, key=lambda trial: trial[1]):
            costs = self.costs[design]
            cost = np.nanmean(costs) if np.isnan(costs[task]) else costs[task]
            if paid < to_spend and paid + cost <= room:  # As `max_tokens` ensures for a model.
                outcomes[design, task] = Outcome(self.grades[design, task], cost, cost, 0)
                paid += cost
        return outcomes, paid


def option(name):
    """From a name such as `planner=a:solver=b`, or `vote:k=5:model=a`."""
    has_pattern = "=" not in name.partition(":")[0]
    pattern, traits = split_name(name if has_pattern else f":{name}")
    return Option(name, traits | {"pattern": pattern}, list(traits.values()))


def search_table(table, criteria, cap):
    """The first design is the baseline."""
    tasks = table.grades.shape[1]
    choosing, held_out = split_tasks([""] * tasks)
    options = [option(name) for name in table.names]
    problem = Problem(options, 0, criteria, choosing, held_out, [1] * tasks)
    search = Search(problem, table, cap, Journal())
    asyncio.run(search.run())
    return search


def values(grades, costs, failure_cost):
    """Of each design, from its [design, task] cells. One with no grade comes last."""
    each = np.ma.masked_invalid(grades - (costs / failure_cost if failure_cost else 0))
    return each.mean(axis=1).filled(-np.inf)


def random_search(table, failure_cost, cap, rng):
    """Designs in a random order, each on all tasks, until the cap. Returns the pick."""
    order = rng.permutation(len(table.names))
    is_paid = np.nancumsum(table.costs[order]).reshape(table.costs.shape) <= cap
    tried = order[: max(1, is_paid[:, -1].sum())]
    return tried[values(table.grades[tried], table.costs[tried], failure_cost).argmax()]


def successive_halving(table, failure_cost, cap, rng):
    """Each round has an equal share of the cap, and keeps the better half. Returns the pick."""
    left, seen = rng.permutation(len(table.names)), 0
    for rounds_left in range(math.ceil(math.log2(len(left))), 0, -1):
        bills = np.nansum(table.costs[left, seen:], axis=0).cumsum()
        if more := int((bills <= cap / rounds_left).sum()) or int(not seen):
            cap, seen = cap - bills[more - 1], seen + more
        found = values(table.grades[left, :seen], table.costs[left, :seen], failure_cost)
        left = left[np.argsort(-found, kind="stable")[: math.ceil(len(left) / 2)]]
    return left[0]


RIVALS = {"successive halving": successive_halving, "random search": random_search}
