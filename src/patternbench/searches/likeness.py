"""The ways in which two designs can be alike."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from patternbench.results.columns import Floats
from patternbench.searches.problem import Option


def likenesses(options: Sequence[Option], calls: Sequence[Counter[str]]) -> list[Floats]:
    """Each is [design, feature], and two rows multiply to how alike those designs are, up to 1.

    There is one for each trait, and one for the models in whatever place. Last, each is itself.
    `calls` are each design's so far, by model. An agent that never runs makes no difference.
    """
    models = [used or Counter(one.models) for one, used in zip(options, calls, strict=True)]

    def of_trait(trait: str, option: Option, used: Counter[str]) -> Mapping[str, int]:
        """A design that lacks an agent does its work all the same, with the models that it has."""
        value = option.traits.get(trait)
        is_idle = value in option.models and value not in used
        return used if value is None or is_idle else {value: 1}

    traits = dict.fromkeys(trait for option in options for trait in option.traits)
    found = [
        _shares([of_trait(trait, *pair) for pair in zip(options, models, strict=True)])
        for trait in traits
    ]
    telling = [
        one for one in (*found, _shares(models)) if _is_shared(one) and (one != one[0]).any()
    ]
    return [*telling, np.eye(len(options))]


def _shares(counts: Sequence[Mapping[str, int]]) -> Floats:
    known = list(dict.fromkeys(value for own in counts for value in own))
    table = np.array([[own.get(value, 0) for value in known] for own in counts], float)
    shares: Floats = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    return shares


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
