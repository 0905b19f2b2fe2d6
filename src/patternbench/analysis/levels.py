"""How a cascade's trials were shared between its two levels."""

from dataclasses import dataclass

import numpy as np

from patternbench.results.columns import Rows


@dataclass(frozen=True)
class Levels:
    """A conversation went up if any of its turns did. A level with no trial has no quality."""

    went_up: float
    lower_quality: float | None
    upper_quality: float | None


def find_levels(trials: Rows, metric: str) -> Levels | None:
    counts = [activity.counts for activity in trials["activity"]]
    if not any(one.stayed or one.went_up for one in counts):
        return None
    went_up = np.array([one.went_up > 0 for one in counts])
    lower, upper = (
        float(trials[metric][level].mean()) if level.any() else None
        for level in (~went_up, went_up)
    )
    return Levels(float(went_up.mean()), lower, upper)
