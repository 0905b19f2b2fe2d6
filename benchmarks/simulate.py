"""How often is the verdict wrong? `python benchmarks/simulate.py` prints the docs' figures.

It runs the product's own intervals and stopping rule on simulated grades.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from patternbench.analysis import sequential
from patternbench.analysis.intervals import ALPHA, paired_interval

CHALLENGERS = 5
EACH_ALPHA = ALPHA / CHALLENGERS
MARGIN = 0.05
BASELINE_CALLS, CHALLENGER_CALLS = 1, np.array([7, 3, 3, 4, 3])
"""The first challenger, which is the winner where there is one, is also the costliest."""


def draw(rng, runs, tasks, repeats, rate, lead=0.0):
    """Each challenger's difference from the baseline, as [run, challenger, task].

    Tasks differ in difficulty. For half of them it is the same for every pattern, and for the
    rest each pattern has its own, so repeats of a task are far from independent.
    """
    shape = (runs, CHALLENGERS + 1, tasks)
    chance = rng.beta(2 * rate, 2 * (1 - rate), shape)
    chance = np.where(rng.random((runs, 1, tasks)) < 0.5, chance[:, :1], chance)
    chance[:, 1] += (1 - chance[:, 1]) * lead / (1 - rate)
    passed = rng.binomial(repeats, chance) / repeats
    return passed[:, 1:] - passed[:, :1]


@dataclass
class Ending:
    low: np.ndarray
    high: np.ndarray
    tasks: np.ndarray

    @property
    def false_wins(self):
        return (self.low > 0).any(axis=1).mean()

    @property
    def first_wins(self):
        return (self.low[:, 0] > 0).mean()

    def coverage(self, lead=0.0):
        truth = np.array([lead] + [0] * (CHALLENGERS - 1))
        return ((self.low <= truth) & (truth <= self.high)).all(axis=1).mean()

    @property
    def calls(self):
        return (self.tasks @ CHALLENGER_CALLS + self.tasks.max(axis=1) * BASELINE_CALLS).mean()


def full_run(differences):
    found = paired_interval(differences, EACH_ALPHA)
    return Ending(found.low, found.high, np.full(found.low.shape, differences.shape[-1]))


def until_decided(differences):
    planned, shape = differences.shape[-1], differences.shape[:-1]
    ending = Ending(np.zeros(shape), np.zeros(shape), np.zeros(shape))
    going = np.ones(shape, bool)
    for tasks in sequential.looks(planned):
        seen = differences[..., :tasks][going]
        found = paired_interval(seen, sequential.alpha_at(tasks, planned, EACH_ALPHA))
        ending.low[going], ending.high[going], ending.tasks[going] = found.low, found.high, tasks
        if tasks < planned:
            going[going] = ~sequential.is_settled(seen, planned, EACH_ALPHA, MARGIN, cheaper=False)
    return ending


def worst_errors(rng, runs, task_counts, repeat_counts, rates):
    """For each way of running: the most false wins, and the least coverage, over the grid."""
    worst = {full_run: (0, 1), until_decided: (0, 1)}
    for tasks, repeats, rate, lead in product(task_counts, repeat_counts, rates, (0, 0.08)):
        differences = draw(rng, runs, tasks, repeats, rate, lead)
        for way, (false_wins, coverage) in worst.items():
            ending = way(differences)
            false_wins = false_wins if lead else max(false_wins, ending.false_wins)
            worst[way] = false_wins, min(coverage, ending.coverage(lead))
    return worst


def power(rng, runs):
    """At 200 tasks, for a challenger that gains on 25% of them and loses on 8%."""
    differences = draw(rng, runs, 200, 1, 0.5)
    differences[:, 0] = rng.choice([1, -1, 0], (runs, 200), p=[0.25, 0.08, 0.67])
    return full_run(differences).first_wins


def savings(rng, runs, lead, rate=0.55):
    """At 400 tasks: the share of calls spent, and how often each way finds the first a winner."""
    differences = draw(rng, runs, 400, 1, rate, lead)
    full, early = full_run(differences), until_decided(differences)
    return early.calls / full.calls, full.first_wins, early.first_wins


def main(runs=4000):
    rng = np.random.default_rng(1)
    grid = (10, 20, 50, 100, 200, 400, 1000), (1, 2, 3, 5), (0.1, 0.3, 0.5, 0.7, 0.9)
    for way, (false_wins, coverage) in worst_errors(rng, runs, *grid).items():
        print(f"{way.__name__}: at most {false_wins:.1%} false wins, coverage {coverage:.1%}")
    print(f"power: {power(rng, runs):.1%}")
    for rate, lead in product((0.3, 0.55, 0.8), (0, 0.15)):
        share, full, early = savings(rng, runs, lead, rate)
        found = f", winner found {early:.1%} against {full:.1%}" if lead else ""
        print(f"base rate {rate:.0%}, lead {lead:.0%}: {share:.1%} of the calls{found}")


if __name__ == "__main__":
    main()
