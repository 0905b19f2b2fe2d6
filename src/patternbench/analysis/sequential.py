"""`--until-decided`: when to look, how strict each look is, and when a pattern is dropped."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from patternbench.analysis.intervals import Floats, paired_interval

LOOKS_AT = (0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.75)
FEWEST_TASKS = 20
HOPELESS = 0.07
HOPELESS_IF_CHEAPER = 0.01


def looks(planned: int) -> list[int]:
    early = {round(planned * share) for share in LOOKS_AT}
    return [*sorted(tasks for tasks in early if tasks >= FEWEST_TASKS), planned]


def alpha_at(tasks: int, planned: int, alpha: float) -> float:
    """Half of the error is kept for the last look. The early looks share the rest."""
    early = len(looks(planned)) - 1
    if not early:
        return alpha
    return alpha / 2 if tasks >= planned else alpha / 2 / early


def is_settled(
    differences: Floats, planned: int, alpha: float, margin: float, cheaper: bool
) -> NDArray[np.bool_]:
    """It has won, or its predictive chance of winning by the last look is too small to pay for."""
    tasks = differences.shape[-1]
    now = paired_interval(differences, alpha_at(tasks, planned, alpha))
    to_beat = -margin if cheaper else 0.0
    done = tasks / planned
    last_reach = ndtri(1 - alpha_at(planned, planned, alpha) / 2) * np.sqrt(done)
    lead = (now.difference - to_beat) / now.standard_error
    chance = ndtr((lead - last_reach) / np.sqrt(1 - done))
    hopeless = chance < (HOPELESS_IF_CHEAPER if cheaper else HOPELESS)
    return np.asarray((now.low > to_beat) | hopeless)
