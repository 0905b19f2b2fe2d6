"""What each design's true quality may be: a Gaussian model of the grades.

A grade is the design's quality, plus the task's effect on all designs, on those that are alike,
and on this one alone. Qualities are alike where designs are. The data set the size of each part.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import minimize, nnls

from patternbench.results.columns import Floats
from patternbench.searches.likeness import covariance

_USUAL_QUALITY, _ITS_VARIANCE = 0.5, 0.1
_USUAL_SPREAD, _WIDTH = 0.15, 0.9
"""Of the log-normal prior for how far designs differ."""
_USUAL_NOISE, _IMAGINED_TASKS = 0.25, 4
"""The variance of two designs' difference on one task."""
_LEAST_OWN_SHARE = 0.25
_FLUKE = 0.5
_DESIGNS_FOR_NOISE, _DESIGNS_FOR_SPREAD = 50, 150
"""Those that have run the most tasks. More would only take time."""


@dataclass(frozen=True)
class Quality:
    mean: Floats
    covariance: Floats
    noise: Floats
    """The covariance of the designs' grades on one task."""


def estimate_quality(
    grades: Floats, counts: NDArray[np.intp], features: Sequence[Floats]
) -> Quality:
    tried = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    noise = _noise(grades, counts, features, tried[:_DESIGNS_FOR_NOISE])
    seen, error = _paired_means(grades[tried], counts[tried], noise[np.ix_(tried, tried)])
    seen -= _USUAL_QUALITY
    # Grades are far from normal in a few tasks, where one fluke moves a mean a long way.
    alike = covariance(features, np.full(len(features), _FLUKE / _parts(features)))
    error += alike[np.ix_(tried, tried)] / np.outer(counts[tried], counts[tried])
    most = slice(_DESIGNS_FOR_SPREAD)
    spread = _spread(seen[most], error[most, most], [one[tried[most]] for one in features])
    prior = covariance(features, spread) + _ITS_VARIANCE
    gain = cho_solve(cho_factor(prior[np.ix_(tried, tried)] + error), prior[tried]).T
    return Quality(_USUAL_QUALITY + gain @ seen, prior - gain @ prior[tried], noise)


def _paired_means(grades: Floats, counts: NDArray[np.intp], noise: Floats) -> tuple[Floats, Floats]:
    """Each mean corrected for how hard its tasks were, and their covariance. `counts` descend.

    A design's surprise on a task is what the designs above it, which ran it too, do not explain.
    """
    root = np.linalg.cholesky(noise)
    to_surprise = solve_triangular(root, np.eye(len(root)), lower=True)
    surprises = (to_surprise * grades.cumsum(axis=1)[:, counts - 1].T).sum(axis=1) / counts
    return root @ surprises, (root / counts) @ root.T


def _noise(
    grades: Floats, counts: NDArray[np.intp], features: Sequence[Floats], designs: NDArray[np.intp]
) -> Floats:
    """From how far each pair's grades differ. To be safe, all of that counts as luck."""
    first, second = (designs[places] for places in np.triu_indices(len(designs), 1))
    tasks = counts[second]
    differences = np.where(
        np.arange(grades.shape[1]) < tasks[:, None], grades[first] - grades[second], 0
    )
    squares = (differences**2).sum(axis=1)
    imagined = _IMAGINED_TASKS * max(len(designs) - 1, 1)
    typical = (squares.sum() + imagined * _USUAL_NOISE) / (tasks.sum() + imagined)
    unlike = np.stack([((one[first] - one[second]) ** 2).sum(axis=1) for one in features], axis=1)
    even = np.full(len(features), typical / 2 / _parts(features))
    # A weak pull towards even shares settles the parts that the pairs so far cannot tell apart.
    pull = np.sqrt(imagined) * np.eye(len(features))
    parts, _ = nnls(
        np.vstack([unlike * np.sqrt(tasks)[:, None], pull]),
        np.append(squares / np.sqrt(tasks), pull @ even),
    )
    parts[-1] = max(parts[-1], _LEAST_OWN_SHARE * typical / 2)
    whole = np.average(
        [grades[one, : counts[one]].var() for one in designs], weights=counts[designs]
    )
    return covariance(features, parts) + float(max(whole - typical / 2, typical / 4))


def _spread(seen: Floats, error: Floats, features: Sequence[Floats]) -> Floats:
    """The expected variance of the true qualities, in each likeness.

    While little is known, that is well above the likeliest one, which would explore too little.
    """
    usual, belief = np.log(_USUAL_SPREAD**2 / _parts(features)), (2 * _WIDTH) ** -2
    kernels = np.stack([one @ one.T for one in features])

    def inverted(logs: Floats) -> tuple[Floats, float]:
        factor = cho_factor(np.tensordot(np.exp(logs), kernels, 1) + error + _ITS_VARIANCE)
        return cho_solve(factor, np.eye(len(seen))), np.log(np.diag(factor[0])).sum()

    def misfit(logs: Floats) -> tuple[float, Floats]:
        inverse, half_log_size = inverted(logs)
        weights, off = inverse @ seen, logs - usual
        slopes = np.tensordot(kernels, inverse - np.outer(weights, weights)) * np.exp(logs) / 2
        return (seen @ weights + belief * off @ off) / 2 + half_log_size, slopes + belief * off

    start, bounds = np.full(len(features), usual), [(usual - 8, usual + 6)] * len(features)
    logs = minimize(misfit, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-3).x
    effects = inverted(logs)[0] @ kernels * np.exp(logs)[:, None, None]
    certainty = belief + np.einsum("kij,kji->k", effects, effects) / 2
    variances: Floats = np.minimum(np.exp(logs + 1 / (2 * certainty)), _ITS_VARIANCE)
    return variances


def _parts(features: Sequence[Floats]) -> float:
    """How many likenesses a usual design has."""
    return float(sum((one**2).sum(axis=1).mean() for one in features))
