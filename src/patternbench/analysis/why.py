"""Why a pattern cost and scored what it did, from the traces alone."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from patternbench.analysis.measure import PART_COLUMNS
from patternbench.analysis.pairing import known_mean
from patternbench.trials.trace import COMPLETED

COUNTED = (
    *("tool_calls", "repeated_tool_calls", "failed_tool_calls", "refused_tool_calls"),
    *("writes", "refused_writes", "drafts", "fixed", "broke", "ties", "repairs", "reasks"),
    *("approvals", "takeovers"),
)


@dataclass(frozen=True)
class StepSummary:
    """An agent or a workflow node, over all its runs."""

    name: str
    runs: int
    success_rate: float
    p50_s: float
    p95_s: float
    calls: float
    tokens: float | None
    """Like `calls`, a mean for one trial."""
    accuracy: float | None


@dataclass(frozen=True)
class Why:
    coordination_share: float | None
    input_tokens_by_part: dict[str, float]
    """An estimate, for one trial."""
    counts: dict[str, int]
    human_rate: float
    refused_write_rate: float | None
    human_wait_s: float | None
    failures_by_step: dict[str, int]
    steps: list[StepSummary]
    traffic: list[tuple[str, str, int]]


def explain(trials: pd.DataFrame, all_steps: pd.DataFrame) -> Why:
    counts = {name: int(trials[name].sum()) for name in COUNTED}
    counted = trials[trials["tokens"].notna()]
    tokens = counted["tokens"].sum() if known_mean(trials["tokens"]) else 0
    # In the order of the trials, not of their ending.
    order = pd.Series(range(len(trials)), trials.index)
    steps = all_steps.assign(order=all_steps["trial"].map(order)).dropna(subset="order")
    steps = steps.sort_values("order", kind="stable")
    traffic = Counter(
        (source, name)
        for name, after in zip(steps["name"].tolist(), steps["after"].tolist(), strict=True)
        for source in after
    )
    return Why(
        coordination_share=float(counted["coordination_tokens"].sum() / tokens) if tokens else None,
        input_tokens_by_part={
            part: float(counted[column].mean()) for part, column in PART_COLUMNS.items() if tokens
        },
        counts=counts,
        human_rate=float((trials["approvals"] + trials["takeovers"] > 0).mean()),
        refused_write_rate=counts["refused_writes"] / counts["writes"]
        if counts["writes"]
        else None,
        human_wait_s=float(trials["human_wait_s"].mean(skipna=False))
        if trials["human_wait_s"].notna().all()
        else None,
        failures_by_step=tally(trials.loc[trials["failed_at"] != "", "failed_at"]),
        steps=[
            _summarise_step(str(name), runs, len(trials), metered=bool(tokens))
            for name, runs in steps.groupby("name", sort=False)
        ],
        traffic=[(source, target, count) for (source, target), count in traffic.items()],
    )


def _summarise_step(name: str, runs: pd.DataFrame, trials: int, metered: bool) -> StepSummary:
    tokens = known_mean(runs["tokens"]) if metered else None
    return StepSummary(
        name=name,
        runs=len(runs),
        success_rate=1 - float(runs["failed"].mean()),
        p50_s=float(runs["seconds"].quantile(0.5)),
        p95_s=float(runs["seconds"].quantile(0.95)),
        calls=float(runs["calls"].sum()) / trials,
        tokens=None if tokens is None else tokens * len(runs) / trials,
        accuracy=float(runs["passed"].mean()) if runs["passed"].count() else None,
    )


def failures_by_outcome(trials: pd.DataFrame) -> dict[str, int]:
    outcomes = trials.loc[trials["success"] == 0, "outcome"]
    return tally(outcomes.replace({COMPLETED: "wrong answer", "": "failed"}))


def tally(values: "pd.Series[str]") -> dict[str, int]:
    return dict(Counter(values.tolist()).most_common())
