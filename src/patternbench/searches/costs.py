"""What one task costs each design, from a few trials or from the designs that are like it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from patternbench.results.columns import Floats
from patternbench.searches.likeness import covariance

_USUAL_VARIATION, _IMAGINED_TRIALS = 0.5, 3
"""Of a trial's cost, as a share of the mean."""
_ROUNDS_OF_FITTING = 3
_NOTHING = 1e-12


@dataclass(frozen=True)
class Costs:
    mean: Floats
    error: Floats
    """The standard deviation of its logarithm."""


def estimate_costs(
    costs: Floats, has_run: NDArray[np.bool], features: Sequence[Floats], guesses: Floats
) -> Costs:
    """`guesses` need to be right only in proportion."""
    is_tried = has_run.any(axis=1)
    means, errors = _measured(costs[is_tried, : has_run.shape[1]], has_run[is_tried])
    guesses = np.where(guesses > 0, guesses, guesses.mean() or 1)
    paying = np.flatnonzero(is_tried)[means > _NOTHING]
    logs = np.log(means[means > _NOTHING] / guesses[paying])
    usual, spread = (logs.mean(), logs.var()) if len(logs) else (0, 0)
    parts = np.append(np.ones(len(features) - 1), 0.3)
    prior = covariance(features, parts * (spread + _USUAL_VARIATION**2) / parts.sum())
    gain = np.linalg.solve(prior[np.ix_(paying, paying)], prior[paying]).T
    mean = guesses * np.exp(usual + gain @ (logs - usual))
    error = np.sqrt(np.maximum(np.diag(prior) - (gain * prior[paying].T).sum(axis=1), 0))
    mean[is_tried], error[is_tried] = means, errors
    return Costs(mean, error)


def _measured(costs: Floats, has_run: NDArray[np.bool]) -> tuple[Floats, Floats]:
    """A long task is dear for every design, so a mean is corrected for the size of its tasks."""
    costs, counts = np.where(has_run, costs + _NOTHING / 2, 0), has_run.sum(axis=1)
    sizes = np.ones(costs.shape[1])
    for _ in range(_ROUNDS_OF_FITTING):
        means = costs.sum(axis=1) / (has_run @ sizes)
        sizes = (costs / means[:, None]).sum(axis=0) / has_run.sum(axis=0)
        sizes /= sizes.mean()
    means = costs.sum(axis=1) / (has_run @ sizes)
    squares = ((costs / means[:, None] - has_run * sizes) ** 2).sum(axis=1)
    imagined = _IMAGINED_TRIALS
    pooled = (squares.sum() + imagined * _USUAL_VARIATION**2) / ((counts - 1).sum() + imagined)
    return means, np.sqrt((squares + imagined * pooled) / (counts - 1 + imagined) / counts)
