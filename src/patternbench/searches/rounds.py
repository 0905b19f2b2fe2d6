"""Which designs run more tasks next: those most likely to change the pick, for their price."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from patternbench.results.columns import Floats
from patternbench.searches.belief import Belief
from patternbench.searches.problem import Option

_LEAST_STRIDE = 3
LEAST_TRIALS = 8
"""In a round, where that many are worth running, so that they run side by side."""
_GROWTH = 0.12
"""A round's trials, as a share of all so far."""
_STRIDE = 0.3
"""A design's new tasks in a round, as a share of those that it has run."""
_NEARLY_AS_USEFUL = 0.75
_NOT_WORTH_KNOWING, _OF_THE_MARGIN = 0.0005, 0.1
"""A gain under a twentieth of a point, or under a tenth of the margin."""

Round = dict[int, int]
"""The number of tasks that each of some designs will have run."""


def opening(options: Sequence[Option], baseline: int) -> list[int]:
    """A few designs that have every trait between them, from the cheapest up."""
    traits = [set(option.traits.items()) for option in options]
    unseen = {trait for own in traits for trait in own if sum(trait in one for one in traits) > 1}
    # Shuffled, so that ties do not all go to designs that stand together.
    waiting = np.random.RandomState(0).permutation(len(options)).tolist()
    chosen: list[int] = []
    while waiting and (unseen or len(chosen) < LEAST_TRIALS):
        design = max(waiting, key=lambda one: len(traits[one] & unseen)) if chosen else baseline
        waiting.remove(design)
        chosen.append(design)
        unseen -= traits[design]
    return sorted(chosen, key=lambda design: options[design].guess)


def useful_trials(belief: Belief) -> Iterator[tuple[int, int]]:
    """Designs with the count of tasks to reach, the most useful first. None once it is settled."""
    counts, tasks = belief.evidence.counts, belief.evidence.tasks
    leader = belief.pick if belief.pick is not None else int(belief.losses.mean(axis=0).argmin())
    rates = _worth_of_more_tasks(belief, leader)
    # Settled, if as much again and one usual design on every task would gain next to nothing.
    outlay = belief.evidence.spends.sum() + tasks * belief.spends.mean.mean()
    if rates.max() * outlay < max(_NOT_WORTH_KNOWING, _OF_THE_MARGIN * belief.margin):
        return
    trials = max(LEAST_TRIALS, _GROWTH * counts.sum())
    reached = counts[leader]
    for design in np.argsort(-rates, kind="stable").tolist():
        if trials <= 0 or rates[design] <= _NEARLY_AS_USEFUL * rates.max():
            return
        count = _after_a_stride(counts[design], tasks)
        if count > reached:  # Only tasks that the leader has run too can tell them apart.
            reached = max(_after_a_stride(reached, tasks), min(count, 2 * reached))
            yield leader, reached
        if counts[design] <= reached and count > counts[design]:
            yield design, count
        trials -= max(count - counts[design], _LEAST_STRIDE)


def _after_a_stride(count: int, tasks: int) -> int:
    """A first trial stands alone, since it may show that the design is too dear."""
    return int(min(tasks, count + max(_LEAST_STRIDE, _STRIDE * count))) if count else 1


def _worth_of_more_tasks(belief: Belief, leader: int) -> Floats:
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
    paired = np.minimum(counts, counts[leader])
    rates = np.zeros(len(counts))
    for more in _amounts(paired, tasks):
        shown = np.sqrt(more * unknown / np.maximum(more * unknown + noise, 1e-12))
        gains = np.maximum(expected + shown * surprises, 0).mean(axis=0)
        own, leaders = (np.maximum(paired + more - one, 0) for one in (counts, counts[leader]))
        price = own * spends + leaders * spends[leader]
        rates = np.maximum(rates, gains / (price + 1e-15))
    return rates


def _amounts(counts: NDArray[np.intp], tasks: int) -> Iterator[NDArray[np.intp]]:
    """Of more tasks, up to all that are left. A few may be worth nothing where many are not."""
    for times in (0.3, 1, 3, 10):
        yield np.minimum(np.ceil(times * np.maximum(counts, 10)).astype(int), tasks - counts)
    yield tasks - counts


def _of_differences(covariance: Floats, design: int) -> Floats:
    variances: Floats = np.diag(covariance) + covariance[design, design] - 2 * covariance[design]
    return np.maximum(variances, 0)
