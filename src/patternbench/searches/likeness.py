"""The ways in which two designs can be alike."""

from collections.abc import Sequence

import numpy as np

from patternbench.results.columns import Floats
from patternbench.searches.problem import Option


def likenesses(options: Sequence[Option]) -> list[Floats]:
    """Each is [design, feature], and two rows multiply to how alike those designs are, up to 1.

    There is one for each trait, and one for the models in whatever place. Last, each is itself.
    """
    traits = dict.fromkeys(trait for option in options for trait in option.traits)
    # A design that lacks an agent does that agent's work all the same, with its own models.
    found = [
        _shares([[one.traits[trait]] if trait in one.traits else one.models for one in options])
        for trait in traits
    ]
    found.append(_shares([option.models for option in options]))
    telling = [one for one in found if _is_shared(one) and (one != one[0]).any()]
    return [*telling, np.eye(len(options))]


def _shares(values: Sequence[Sequence[str]]) -> Floats:
    known = list(dict.fromkeys(value for own in values for value in own))
    return np.array([[own.count(one) / max(len(own), 1) for one in known] for own in values])


def _is_shared(features: Floats) -> bool:
    return bool(((features > 0).sum(axis=0) > 1).any())


def covariance(features: Sequence[Floats], variances: Floats) -> Floats:
    """Of an effect that has this much variance in each likeness."""
    *shared, _ = features
    total: Floats = variances[-1] * np.eye(len(features[-1]))
    if shared:
        scaled = np.hstack(
            [one * np.sqrt(part) for one, part in zip(shared, variances, strict=False)]
        )
        total += scaled @ scaled.T
    return total
