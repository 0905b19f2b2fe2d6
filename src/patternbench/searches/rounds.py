"""Which designs run more tasks next: those most likely to change the pick, for their price."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from patternbench.results.columns import Floats
from patternbench.searches.belief import Belief
from patternbench.searches.evidence import Evidence

_LEAST_STRIDE = 3
LEAST_TRIALS = 8
"""In a round, where that many are worth running, so that they run side by side."""
_GROWTH = 0.12
"""A round's trials, as a share of all so far."""
_STRIDE = 0.3
"""A design's new tasks in a round, as a share of those that it has run."""
_OVERHEAD = 0.05
"""A share of the outlay that is added to each price, since one large gain may undo many small."""
_NEARLY_PERFECT = 0.97
_NEARLY_AS_USEFUL = 0.75
_NOT_WORTH_KNOWING, _OF_THE_MARGIN = 0.0005, 0.1
"""A gain under a twentieth of a point, or under a tenth of the margin."""


def useful_trials(belief: Belief) -> Iterator[list[tuple[int, int]]]:
    """Rounds of designs, each with the count of tasks to reach. None once the pick is settled.

    The first is the most useful, and the others are for when that cannot be afforded.
    """
    evidence, leader = belief.evidence, belief.leader
    # Settled, if as much again and one usual design on every task would gain next to nothing.
    outlay = evidence.spends.sum() + evidence.tasks * belief.spends.mean.mean()
    rates = _worth_of_more_tasks(belief, leader, _OVERHEAD * outlay)
    while rates.max() * outlay >= max(_NOT_WORTH_KNOWING, _OF_THE_MARGIN * belief.margin):
        best = np.argsort(-rates, kind="stable")[: (rates > _NEARLY_AS_USEFUL * rates.max()).sum()]
        yield list(_strides(best.tolist(), leader, evidence))
        rates[best] = 0


def _strides(designs: list[int], leader: int, evidence: Evidence) -> Iterator[tuple[int, int]]:
    counts, tasks = evidence.counts, evidence.tasks
    trials, reached = max(LEAST_TRIALS, _GROWTH * counts.sum()), counts[leader]
    for design in designs:
        count = _after_a_stride(counts[design], tasks)
        if count > reached:  # Only tasks that the leader has run too can tell them apart.
            reached = max(_after_a_stride(reached, tasks), min(count, 2 * reached))
            yield leader, reached
        if counts[design] <= reached and count > counts[design]:
            yield design, count
        if (trials := trials - max(count - counts[design], _LEAST_STRIDE)) <= 0:
            return


def _after_a_stride(count: int, tasks: int) -> int:
    """A first trial stands alone, since it may show that the design is too dear."""
    return int(min(tasks, count + max(_LEAST_STRIDE, _STRIDE * count))) if count else 1


def _worth_of_more_tasks(belief: Belief, leader: int, overhead: float) -> Floats:
    """For each design: the loss that they would save, for their price.

    More tasks would show a share of what is still unknown of its lead. The pick would then change
    wherever that share puts it ahead.
    """
    counts, tasks, spends = belief.evidence.counts, belief.evidence.tasks, belief.spends.mean
    leads = belief.losses[:, [leader]] - belief.losses
    expected = np.minimum(leads.mean(axis=0), 0)
    surprises = leads - leads.mean(axis=0)
    unknown = _of_differences(belief.quality.covariance, leader)
    noise = _of_differences(belief.quality.noise, leader)
    # A design that rivals a leader near 100% can differ from it on only a few tasks.
    top = np.clip(belief.quality.mean[leader], 0.5, _NEARLY_PERFECT)
    noise = np.minimum(noise, 2 * top * (1 - top))
    paired = np.minimum(counts, counts[leader])
    rates = np.zeros(len(counts))
    for more in _amounts(paired, tasks):
        shown = np.sqrt(more * unknown / np.maximum(more * unknown + noise, 1e-12))
        gains = np.maximum(expected + shown * surprises, 0).mean(axis=0)
        own, leaders = (np.maximum(paired + more - one, 0) for one in (counts, counts[leader]))
        price = own * spends + leaders * spends[leader]
        rates = np.maximum(rates, gains / (price + overhead + 1e-15))
    return rates


def _amounts(counts: NDArray[np.intp], tasks: int) -> Iterator[NDArray[np.intp]]:
    """Of more tasks, up to all that are left. A few may be worth nothing where many are not."""
    for times in (0.3, 1, 3, 10):
        yield np.minimum(np.ceil(times * np.maximum(counts, 10)).astype(int), tasks - counts)
    yield tasks - counts


def _of_differences(covariance: Floats, design: int) -> Floats:
    variances: Floats = np.diag(covariance) + covariance[design, design] - 2 * covariance[design]
    return np.maximum(variances, 0)
