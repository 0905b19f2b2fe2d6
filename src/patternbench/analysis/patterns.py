"""Every figure about one pattern on one suite: its entry in summary.json."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from patternbench.analysis.breakdown import Breakdown, break_down, failures_by_outcome
from patternbench.analysis.causes import Cause
from patternbench.analysis.intervals import rate_interval
from patternbench.analysis.levels import Levels, find_levels
from patternbench.analysis.pairing import Comparison, Pairing
from patternbench.analysis.rates import Rate, summarise_rates
from patternbench.analysis.recommend import BreakEven, break_even
from patternbench.results.columns import Floats, known, known_mean
from patternbench.results.names import without_model

MOST_TAGS = 60


@dataclass(frozen=True)
class ToSettle:
    tasks: int
    cost: float | None
    """For this pattern and the baseline together."""


@dataclass(frozen=True)
class VsVote:
    vote: str
    cost_ratio: float
    """This pattern's cost over that vote's: 1 is a perfect match."""
    comparison: Comparison
    matching_k: int | None
    """The number of voters that would cost the same."""


@dataclass(frozen=True)
class PatternSummary:
    """Means are for one task. `cost` is in the suite's `cost_unit`. None is unknown."""

    name: str
    tasks: int
    trials: int
    quality: float
    quality_low: float
    quality_high: float
    success_rate: float | None
    score: float | None
    pass_k: list[float]
    calls: float | None
    turns: float | None
    user_calls: float | None
    input_tokens: float | None
    output_tokens: float | None
    cached_tokens: float | None
    cost_usd: float | None
    billed_usd: float | None
    cost: float | None
    cost_per_success: float | None
    latency_s: dict[str, float] | None
    ratios: dict[str, float | None]
    vs_baseline: Comparison | None
    score_vs_baseline: Comparison | None
    extra_cost: float | None
    to_settle: ToSettle | None
    vs_vote: VsVote | None
    break_even: BreakEven | None
    on_pareto_front: bool
    over_ceiling: bool
    by_tag: dict[str, tuple[float, int]]
    """Quality, and the number of tasks."""
    rates: dict[str, Rate]
    failures_by_outcome: dict[str, int]
    causes: list[Cause]
    """Of its failures, the largest first."""
    why: Breakdown | None
    levels: Levels | None


def summarise_pattern(
    pairing: Pairing, name: str, traced: bool, causes: list[Cause]
) -> PatternSummary:
    trials, baseline, unit = pairing.of[name], pairing.baseline, pairing.cost_unit
    grades = pairing.grades(name)
    tasks, quality = len(known(grades)), float(known(grades).mean())
    pass_k = _pass_k(pairing, name) if pairing.metric == "success" else []
    cost, against = pairing.mean(name, unit), pairing.compare(name, baseline)
    extra = pairing.differences(name, baseline, unit)
    measures = {"cost": unit} | {key: key for key in ("calls", "tokens", "tokens_without_examples")}
    ratios = {key: pairing.ratio(name, baseline, measure) for key, measure in measures.items()}
    low, high = rate_interval(quality, pairing.independent_tasks(grades))
    is_undecided = against and against.verdict == "undecided"
    return PatternSummary(
        name=name,
        tasks=tasks,
        trials=len(trials),
        quality=quality,
        quality_low=low,
        quality_high=high,
        success_rate=pairing.mean(name, "success"),
        score=pairing.mean(name, "score"),
        pass_k=pass_k,
        calls=pairing.mean(name, "calls"),
        turns=pairing.mean(name, "turns"),
        user_calls=pairing.mean(name, "user_calls"),
        input_tokens=known_mean(trials["input_tokens"]),
        output_tokens=known_mean(trials["output_tokens"]),
        cached_tokens=known_mean(trials["cached_tokens"]),
        cost_usd=pairing.mean(name, "cost_usd"),
        billed_usd=known_mean(trials["billed_usd"]),
        cost=cost,
        cost_per_success=cost / quality if cost is not None and pass_k and quality else None,
        latency_s=_latencies(pairing, name),
        ratios=ratios | {"latency": pairing.median_latency_ratio(name, baseline)},
        vs_baseline=against,
        score_vs_baseline=pairing.compare(name, baseline, "score"),
        extra_cost=None if extra is None else float(extra.mean()),
        to_settle=_to_settle(pairing, name, len(trials) / tasks) if is_undecided else None,
        vs_vote=_vs_vote(pairing, name),
        break_even=break_even(pairing, name, against) if against else None,
        on_pareto_front=cost is not None and not _is_dominated(pairing, name),
        over_ceiling=pairing.over_ceiling(name),
        by_tag=_by_tag(pairing, name, grades),
        rates=summarise_rates(pairing, name),
        failures_by_outcome=failures_by_outcome(trials),
        causes=causes,
        why=break_down(trials) if traced else None,
        levels=find_levels(trials, pairing.metric) if traced else None,
    )


def _pass_k(pairing: Pairing, name: str) -> list[float]:
    """The chance that k runs of a task all pass, for k = 1, 2, ..., without bias."""
    tasks = pairing.task_numbers[name]
    wins, tries = np.bincount(tasks, pairing.of[name]["success"]).astype(int), np.bincount(tasks)
    records = Counter(zip(wins[tries > 0].tolist(), tries[tries > 0].tolist(), strict=True))
    return [
        sum(math.comb(won, k) / math.comb(runs, k) * n for (won, runs), n in records.items())
        / records.total()
        for k in range(1, min(runs for _, runs in records) + 1)
    ]


def _latencies(pairing: Pairing, name: str) -> dict[str, float] | None:
    found = {f"p{p}": pairing.latency(name, p / 100) for p in (5, 25, 50, 75, 95)}
    return {key: value for key, value in found.items() if value is not None} or None


def _to_settle(pairing: Pairing, name: str, repeats: float) -> ToSettle | None:
    observed = pairing.observed(name, pairing.baseline)
    assert observed
    if not (more := observed.tasks_to_settle(pairing.alpha(name), pairing.margin)):
        return None
    own, base = (pairing.mean(one, pairing.cost_unit) for one in (name, pairing.baseline))
    if own is None or base is None:
        return ToSettle(more, None)
    measuring = pairing.cost_of_measuring(name) + pairing.cost_of_measuring(pairing.baseline)
    return ToSettle(more, more * repeats * (own + base + measuring))


def _vs_vote(pairing: Pairing, name: str) -> VsVote | None:
    if name == pairing.baseline or pairing.family(name) in ("single", "vote"):
        return None
    votes = _of_family(pairing, "vote", like=name)
    ratios = {vote: r for vote in votes if (r := pairing.ratio(name, vote, pairing.cost_unit))}
    nearest = min(ratios, key=lambda vote: abs(math.log(ratios[vote])), default=None)
    if not nearest or not (comparison := pairing.compare(name, nearest)):
        return None
    singles = [
        one for one in _of_family(pairing, "single", nearest) if without_model(one) == "single"
    ]
    in_singles = pairing.ratio(name, singles[0], pairing.cost_unit) if singles else None
    return VsVote(
        nearest, ratios[nearest], comparison, max(1, round(in_singles)) if in_singles else None
    )


def _of_family(pairing: Pairing, family: str, like: str) -> list[str]:
    """On the same model, if any is."""
    found = [name for name in pairing.patterns if pairing.family(name) == family]
    return [name for name in found if pairing.model(name) == pairing.model(like)] or found


def _is_dominated(pairing: Pairing, name: str) -> bool:
    """On the tasks that both ran, a rival is no worse and no dearer, and not merely equal."""
    for rival in pairing.patterns:
        gain = pairing.differences(rival, name, pairing.metric)
        saving = pairing.differences(name, rival, pairing.cost_unit)
        if gain is not None and saving is not None:
            edges = round(float(gain.mean()), 12), round(float(saving.mean()), 12)
            if min(edges) >= 0 and max(edges) > 0:
                return True
    return False


def _by_tag(pairing: Pairing, name: str, grades: Floats) -> dict[str, tuple[float, int]]:
    tagged: dict[str, set[int]] = defaultdict(set)
    for task, tags in zip(
        pairing.task_numbers[name].tolist(), pairing.of[name]["tags"], strict=True
    ):
        for tag in tags:
            tagged[tag].add(task)
    common = sorted(tagged, key=lambda tag: (-len(tagged[tag]), tag))[:MOST_TAGS]
    return {
        tag: (float(grades[sorted(tagged[tag])].mean()), len(tagged[tag])) for tag in sorted(common)
    }
