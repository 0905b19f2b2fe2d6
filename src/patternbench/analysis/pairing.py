"""One suite's trials, task by task: the form in which patterns are compared."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from patternbench.analysis import sequential
from patternbench.analysis.criteria import Criteria
from patternbench.analysis.intervals import (
    ALPHA,
    Floats,
    Verdict,
    paired_interval,
    verdict,
)
from patternbench.errors import InputError
from patternbench.text import unknown
from patternbench.trials.trace import GRADER_ERROR

COST_UNITS = ("cost_usd", "tokens", "calls")
_MEASURES = (*COST_UNITS, "success", "score", "latency_s", "tokens_without_examples")
KNOWN_ENOUGH = 0.9
"""A mean is given only when at least this share of its trials is known."""
FAR_OVER_A_CEILING = 1.25


@dataclass(frozen=True)
class Comparison:
    difference: float
    low: float
    high: float
    verdict: Verdict
    tasks: int


def baseline_of(patterns: list[str], criteria: Criteria) -> str:
    if criteria.baseline and criteria.baseline not in patterns:
        raise InputError(unknown("baseline", criteria.baseline, patterns))
    return criteria.baseline or ("single" if "single" in patterns else patterns[0])


def known_mean(values: "pd.Series[float]") -> float | None:
    return float(values.mean()) if values.count() >= max(1, KNOWN_ENOUGH * len(values)) else None


class Pairing:
    def __init__(
        self, trials: pd.DataFrame, patterns: list[str], criteria: Criteria, alpha: float = ALPHA
    ) -> None:
        self.criteria = criteria
        self.margin = criteria.margin / 100
        self.baseline = baseline_of(patterns, criteria)
        # Bonferroni: the intervals hold for all challengers together.
        self._alpha = alpha / max(1, len(patterns) - 1)
        planned = trials["planned_tasks"].max()
        self._planned = None if pd.isna(planned) else int(planned)
        self._attempted = trials.groupby("pattern")["task"].nunique()

        self.metric = "success" if trials["success"].count() or trials.empty else "score"
        ungraded = trials["task"].isin(trials.loc[trials[self.metric].isna(), "task"])
        self.left_out = trials[ungraded]
        errors = trials[trials["outcome"] == GRADER_ERROR].drop_duplicates(["task", "pattern"])
        self._ungraded = Counter(errors["pattern"].tolist())
        kept = trials[~ungraded]
        tokens = kept["input_tokens"] + kept["output_tokens"]
        self.trials = kept.assign(
            tokens=tokens, tokens_without_examples=tokens - kept["examples_tokens"]
        )
        self.tasks = int(self.trials["task"].nunique())
        self.of = {str(name): rows for name, rows in self.trials.groupby("pattern", sort=False)}
        self.patterns = [name for name in patterns if name in self.of]
        # Sorted by task, so that no sum depends on the order in which trials ended.
        self.by_task = {
            name: rows.groupby("task")[list(_MEASURES)].mean() for name, rows in self.of.items()
        }
        # A summary asks for the same few many times, and each costs a millisecond of pandas.
        self.mean, self.paired = cache(self._mean), cache(self._paired)

    @cached_property
    def cost_unit(self) -> str | None:
        """The best measure of spending in which the baseline can be compared with a rival."""
        known = {
            unit: {name for name in self.patterns if self.mean(name, unit) is not None}
            for unit in COST_UNITS
        }
        shared = [unit for unit, names in known.items() if names > {self.baseline}]
        return next(iter(shared or [unit for unit, names in known.items() if names]), None)

    def _mean(self, pattern: str, measure: str | None) -> float | None:
        if measure is None or known_mean(self.of[pattern][measure]) is None:
            return None
        return float(self.by_task[pattern][measure].mean())

    def latency(self, pattern: str, quantile: float) -> float | None:
        seconds = self.of[pattern]["latency_s"]
        return None if known_mean(seconds) is None else float(seconds.quantile(quantile))

    def _paired(
        self, pattern: str, other: str, measure: str | None
    ) -> tuple[Floats, Floats] | None:
        """Both patterns' values on the tasks that both ran."""
        if other not in self.of or None in (self.mean(pattern, measure), self.mean(other, measure)):
            return None
        own, others = self.by_task[pattern][measure], self.by_task[other][measure]
        own, others = own.dropna().align(others.dropna(), join="inner")
        return (own.to_numpy(np.float64), others.to_numpy(np.float64)) if len(own) else None

    def differences(self, pattern: str, other: str, measure: str | None) -> Floats | None:
        pair = self.paired(pattern, other, measure)
        return pair[0] - pair[1] if pair else None

    def ratio(self, pattern: str, other: str, measure: str | None) -> float | None:
        pair = self.paired(pattern, other, measure)
        return float(pair[0].sum() / pair[1].sum()) if pair and pair[1].sum() else None

    def median_latency_ratio(self, pattern: str, other: str) -> float | None:
        if not self.paired(pattern, other, "latency_s"):
            return None
        own, others = (
            float(
                self.of[one]
                .loc[self.of[one]["task"].isin(self.by_task[two].index), "latency_s"]
                .median()
            )
            for one, two in ((pattern, other), (other, pattern))
        )
        return own / others if others else None

    def is_cheaper(self, pattern: str) -> bool:
        ratio = self.ratio(pattern, self.baseline, self.cost_unit)
        return ratio is not None and ratio < 1 - 1e-9

    def alpha(self, *patterns: str) -> float:
        if self._planned is None:
            return self._alpha
        tasks = min(int(self._attempted[name]) for name in patterns)
        return sequential.alpha_at(tasks, self._planned, self._alpha)

    def compare(self, pattern: str, other: str, measure: str | None = None) -> Comparison | None:
        differences = self.differences(pattern, other, measure or self.metric)
        if differences is None or pattern == other:
            return None
        estimate, tasks = paired_interval(differences, self.alpha(pattern, other)), len(differences)
        low, high = float(estimate.low), float(estimate.high)
        # An answer that broke the grader may have been wrong, so leaving it out must not flatter.
        own, others = (self._ungraded[name] for name in (pattern, other))
        low -= (1 + low) * own / (tasks + own)
        high += (1 - high) * others / (tasks + others)
        ruling = verdict(low, high, self.margin)
        return Comparison(float(estimate.difference), low, high, ruling, tasks)

    def over_ceiling(self, pattern: str, by: float = 1) -> bool:
        limits = (
            (self.mean(pattern, "cost_usd"), self.criteria.cost_ceiling),
            (self.latency(pattern, 0.95), self.criteria.latency_ceiling),
        )
        return any(value and ceiling and value > ceiling * by for value, ceiling in limits)

    def is_settled(self, pattern: str) -> bool:
        """For `--until-decided`: whether more tasks for this challenger would be wasted."""
        if pattern not in self.of or self._planned is None:
            return False
        if self.over_ceiling(pattern, by=FAR_OVER_A_CEILING):
            return True
        differences = self.differences(pattern, self.baseline, self.metric)
        return differences is not None and bool(
            sequential.is_settled(
                differences, self._planned, self._alpha, self.margin, self.is_cheaper(pattern)
            )
        )
