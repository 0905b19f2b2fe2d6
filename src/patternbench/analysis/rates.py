"""How often each thing that a suite counts happened, such as an unwanted write."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from patternbench.analysis.intervals import paired_interval, rate_interval
from patternbench.analysis.pairing import Pairing


@dataclass(frozen=True)
class Gap:
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Rate:
    value: float
    low: float
    high: float
    tasks: int
    """Those that it applies to."""
    vs_baseline: Gap | None


def summarise_rates(pairing: Pairing, pattern: str) -> dict[str, Rate]:
    if not pairing.of[pattern]["rates"].count():
        return {}
    own = _by_task(pairing.of[pattern])
    is_rival = pattern != pairing.baseline and pairing.baseline in pairing.of
    baseline = _by_task(pairing.of[pairing.baseline]) if is_rival else pd.DataFrame()
    gaps = own - baseline.reindex(columns=own.columns)
    rates = {}
    for name in own.columns:
        if tasks := int(own[name].count()):
            value, gap = float(own[name].mean()), None
            if len(differences := gaps[name].dropna().to_numpy(np.float64)):
                found = paired_interval(differences, pairing.alpha(pattern, pairing.baseline))
                gap = Gap(float(found.difference), float(found.low), float(found.high))
            rates[name] = Rate(value, *rate_interval(value, tasks), tasks, gap)
    return rates


def _by_task(trials: pd.DataFrame) -> pd.DataFrame:
    records = [rates or {} for rates in trials["rates"]]
    return pd.DataFrame(records, index=trials["task"], dtype=float).groupby(level=0).mean()
