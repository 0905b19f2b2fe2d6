"""The comparison table as text cells, shared by the terminal, the Markdown and the page."""

from collections.abc import Callable
from dataclasses import dataclass

from patternbench.analysis.patterns import PatternSummary
from patternbench.analysis.rates import Rate
from patternbench.reports import units
from patternbench.reports.summary import SuiteSummary


@dataclass(frozen=True)
class Column:
    title: str
    cells: list[str]
    is_ratio: bool = False


def measures(suite: SuiteSummary) -> list[Column]:
    """Means for one task. A column with nothing known is left out."""

    def column(title: str, cell: Callable[[PatternSummary], str], ratio: bool = False) -> Column:
        return Column(title, [cell(pattern) for pattern in suite.patterns], ratio)

    def latency(pattern: PatternSummary, key: str) -> str:
        return units.seconds((pattern.latency_s or {}).get(key))

    spending = "tokens" if suite.cost_unit == "tokens" else "cost"
    columns = [
        column(
            "passed" if suite.metric == "success" else "score", lambda p: units.percent(p.quality)
        ),
        column("calls", lambda p: units.amount(p.calls)),
        column("tokens in", lambda p: units.amount(p.input_tokens)),
        column("tokens out", lambda p: units.amount(p.output_tokens)),
        column("cost", lambda p: units.dollars(p.cost_usd)),
        column("time p50", lambda p: latency(p, "p50")),
        column("time p95", lambda p: latency(p, "p95")),
    ]
    if suite.conversations:
        columns.insert(1, column("turns", lambda p: units.amount(p.turns)))
    if len(suite.patterns) > 1:
        columns += [
            column("calls ratio", lambda p: units.times(p.ratios["calls"]), True),
            column(f"{spending} ratio", lambda p: units.times(_spending_ratio(suite, p)), True),
            column("p50 ratio", lambda p: units.times(p.ratios["latency"]), True),
        ]
    has_tokens = any(pattern.input_tokens is not None for pattern in suite.patterns)
    return [
        column
        for column in columns
        if set(column.cells) != {units.UNKNOWN} or (column.title == "cost" and has_tokens)
    ]


def _spending_ratio(suite: SuiteSummary, pattern: PatternSummary) -> float | None:
    return None if suite.cost_unit == "calls" else pattern.ratios["cost"]


def differences(suite: SuiteSummary) -> list[Column]:
    """Each pattern against the baseline."""
    found = [pattern.vs_baseline for pattern in suite.patterns]
    return [
        Column("tasks", [f"{pattern.tasks:,}" for pattern in suite.patterns]),
        Column("points", [units.points(c.difference) if c else "" for c in found]),
        Column("95% interval", [units.span_of_points(c.low, c.high) if c else "" for c in found]),
        Column("verdict", [ruling(suite, pattern) for pattern in suite.patterns]),
    ]


def rate_names(suite: SuiteSummary) -> list[str]:
    return list(dict.fromkeys(name for pattern in suite.patterns for name in pattern.rates))


def rates(suite: SuiteSummary) -> list[Column]:
    def cell(rate: Rate | None) -> str:
        return f"{units.percent(rate.value)} of {rate.tasks:,}" if rate else units.UNKNOWN

    return [
        Column(name, [cell(pattern.rates.get(name)) for pattern in suite.patterns])
        for name in rate_names(suite)
    ]


def ruling(suite: SuiteSummary, pattern: PatternSummary) -> str:
    if pattern.name == suite.baseline:
        return "baseline"
    return pattern.vs_baseline.verdict if pattern.vs_baseline else "no common tasks"
