"""Trials and figures as DataFrames. pandas is slow to import, so only these functions do."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from patternbench.analysis.patterns import PatternSummary
from patternbench.reports.summary import SuiteSummary, Summary
from patternbench.reports.table import ruling
from patternbench.results.columns import Rows
from patternbench.results.row import COUNT_COLUMNS, FLAG_COLUMNS, join_tags
from patternbench.results.trials_csv import csv_columns

if TYPE_CHECKING:
    import pandas as pd


def trials_frame(trials: Rows) -> "pd.DataFrame":
    import pandas as pd

    def column(name: str) -> Any:
        if name == "tags":
            return [join_tags(tags) for tags in trials[name]]
        if name == "group":
            return [group or np.nan for group in trials[name]]
        is_whole = name in (*COUNT_COLUMNS, *FLAG_COLUMNS) and not np.isnan(trials[name]).any()
        return trials[name].astype(int) if is_whole else trials[name]

    return pd.DataFrame({name: column(name) for name in csv_columns(trials)})


@dataclass(kw_only=True)
class _TableRow:
    suite: str
    pattern: str
    tasks: int
    quality: float
    quality_low: float
    quality_high: float
    score: float | None
    calls: float | None
    turns: float | None
    input_tokens: float | None
    output_tokens: float | None
    cost_usd: float | None
    latency_p50_s: float | None
    latency_p95_s: float | None
    difference: float | None
    difference_low: float | None
    difference_high: float | None
    verdict: str
    recommended: bool
    best_bet: bool


def table_frame(summary: Summary) -> "pd.DataFrame":
    import pandas as pd

    rows = [vars(_row(suite, pattern)) for suite in summary.suites for pattern in suite.patterns]
    frame = pd.DataFrame(rows, columns=[field.name for field in fields(_TableRow)])
    return frame.astype({f.name: float for f in fields(_TableRow) if f.type == float | None})


def _row(suite: SuiteSummary, pattern: PatternSummary) -> _TableRow:
    latency, against = pattern.latency_s or {}, pattern.vs_baseline
    return _TableRow(
        suite=suite.name,
        pattern=pattern.name,
        tasks=pattern.tasks,
        quality=pattern.quality,
        quality_low=pattern.quality_low,
        quality_high=pattern.quality_high,
        score=pattern.score,
        calls=pattern.calls,
        turns=pattern.turns,
        input_tokens=pattern.input_tokens,
        output_tokens=pattern.output_tokens,
        cost_usd=pattern.cost_usd,
        latency_p50_s=latency.get("p50"),
        latency_p95_s=latency.get("p95"),
        difference=against.difference if against else None,
        difference_low=against.low if against else None,
        difference_high=against.high if against else None,
        verdict=ruling(suite, pattern),
        recommended=pattern.name == suite.recommended,
        best_bet=bool(suite.best_bet and pattern.name == suite.best_bet.name),
    )
