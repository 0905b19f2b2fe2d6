"""What a search believes: in each of many draws of the truth, what picking each design loses."""

from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from patternbench.results.columns import Floats
from patternbench.searches.costs import estimate_costs
from patternbench.searches.evidence import Evidence
from patternbench.searches.likeness import likenesses
from patternbench.searches.problem import Problem
from patternbench.searches.quality import estimate_quality

DRAWS = 1000
SLOW_SHARE = 0.05
"""Of trials, that may be over the latency ceiling."""


class Belief:
    def __init__(self, problem: Problem, evidence: Evidence) -> None:
        features = likenesses(problem.options, evidence.calls)
        self.criteria, self.evidence = problem.criteria, evidence
        self.margin = 0 if self.criteria.failure_cost else self.criteria.margin / 100
        guesses = np.array([option.guess for option in problem.options])
        self.counts = evidence.counts
        self.quality = estimate_quality(evidence.filled_grades(), self.counts, features)
        self.costs = estimate_costs(evidence.costs, evidence.has_run, features, guesses)
        self.spends = estimate_costs(evidence.spends, evidence.has_run, features, guesses)
        ceiling = self.criteria.latency_ceiling or np.inf
        self._slow = (evidence.seconds[:, : evidence.counts.max()] > ceiling).sum(axis=1)

    @cached_property
    def is_too_dear(self) -> NDArray[np.bool]:
        return self.costs.mean > (self.criteria.cost_ceiling or np.inf)

    @cached_property
    def is_too_slow(self) -> NDArray[np.bool]:
        return np.asarray(self._slow > SLOW_SHARE * self.evidence.counts)

    @cached_property
    def leader(self) -> int:
        """The least expected loss, among those seen to be within the ceilings if there are any."""
        losses = self.losses.mean(axis=0)
        return int(
            (np.where(self._is_fit, losses, np.inf) if self._is_fit.any() else losses).argmin()
        )

    @cached_property
    def pick(self) -> int | None:
        """A design with few tasks often leads by luck, so its standard error counts against it."""
        doubt = np.sqrt(np.diag(self.quality.noise) / np.maximum(self.counts, 1))
        losses = np.where(self._is_fit, self.losses.mean(axis=0) + doubt, np.inf)
        return int(losses.argmin()) if self._is_fit.any() else None

    @cached_property
    def _is_fit(self) -> NDArray[np.bool]:
        return np.asarray(
            self.evidence.is_graded.any(axis=1) & ~self.is_too_dear & ~self.is_too_slow
        )

    @cached_property
    def chances(self) -> Floats:
        """Of being the best design."""
        return np.bincount(self.losses.argmin(axis=1), minlength=len(self.counts)) / DRAWS

    @cached_property
    def losses(self) -> Floats:
        """As [draw, design], in quality. The best design of a draw loses nothing."""
        designs, criteria, margin = len(self.counts), self.criteria, self.margin
        for_quality, for_cost = _normals(designs)
        root = np.linalg.cholesky(self.quality.covariance + 1e-10 * np.eye(designs))
        qualities = self.quality.mean + for_quality @ root.T
        costs = self.costs.mean * np.exp(self.costs.error * for_cost)
        is_allowed = (costs <= (criteria.cost_ceiling or np.inf)) & self._draw_fast_enough()
        values = qualities - (costs / criteria.failure_cost if criteria.failure_cost else 0)
        best = np.where(is_allowed, values, values.min()).max(axis=1, keepdims=True)
        losses = np.maximum(best - margin - values, 0)
        if margin:
            # Saving the whole bill is worth the whole margin. A design that falls short of the best
            # also overpays, if a cheaper one is within the margin of it.
            enough = np.where(losses > 0, values, best) - margin
            cheapest = _cheapest(
                np.where(is_allowed, values, values.min()), enough, self.costs.mean
            )
            losses += margin * np.maximum(1 - np.take_along_axis(costs, cheapest, 1) / costs, 0)
        # One over a ceiling must be replaced, by a design that is no better than a usual one.
        replaced = losses.mean(axis=1, keepdims=True)
        return np.asarray(np.where(is_allowed, losses, np.maximum(losses, replaced) + margin))

    def _draw_fast_enough(self) -> NDArray[np.bool] | bool:
        if not self.criteria.latency_ceiling:
            return True
        fast, shape = self.evidence.counts - self._slow, (DRAWS, len(self._slow))
        # Most designs are slow either almost never or almost always.
        return np.random.RandomState(0).beta(self._slow + 0.1, fast + 0.1, shape) <= SLOW_SHARE


def _cheapest(qualities: Floats, enough: Floats, costs: Floats) -> NDArray[np.intp]:
    """For each cell of `enough`, the cheapest design that has that quality in the same draw."""
    order = np.argsort(costs, kind="stable")
    best_so_far = np.maximum.accumulate(qualities[:, order], axis=1)
    places = np.stack(list(map(np.searchsorted, best_so_far, enough)))
    return order[np.minimum(places, len(order) - 1)]


@lru_cache(4)
def _normals(designs: int) -> Floats:
    """Always the same, and in pairs of opposite sign."""
    half = np.random.RandomState(0).standard_normal((2, DRAWS // 2, designs))
    return np.concatenate([half, -half], axis=1)
