"""The verdict in plain sentences, the same in the terminal, the Markdown and the page."""

from patternbench.analysis import units
from patternbench.analysis.pairing import Comparison, Pairing
from patternbench.analysis.patterns import PatternSummary
from patternbench.analysis.recommend import BreakEven
from patternbench.text import listing, plural


def verdict_sentences(
    pairing: Pairing, patterns: list[PatternSummary], recommended: str | None
) -> list[str]:
    by_name = {pattern.name: pattern for pattern in patterns}
    if not patterns:
        return ["No task was finished by every pattern, so there is no verdict."]
    if recommended is None:
        return ["No pattern is within your ceilings on cost and latency."]
    chosen = by_name[recommended]
    rivals = [p for p in patterns if p.vs_baseline and p is not chosen and not p.over_ceiling]
    over = [pattern.name for pattern in patterns if pattern.over_ceiling]
    if len(patterns) == 1:
        return [f"Only {chosen.name} ran, so nothing is compared.", _record(pairing, chosen)]
    opening = _choice(pairing, chosen, over, _is_provisional(chosen, patterns, pairing.margin))
    middle = _record(pairing, chosen)
    if over:
        middle = f"{middle[:-1]}; your ceilings rule out {listing(over)}."
    return [opening, middle, *_rest(pairing, chosen, rivals)]


def outcome(patterns: list[PatternSummary], recommended: str | None, margin: float) -> str:
    """The verdict in a few words."""
    chosen = next((pattern for pattern in patterns if pattern.name == recommended), None)
    if not chosen or not chosen.quality:
        return "no verdict"
    return "cannot tell yet" if _is_provisional(chosen, patterns, margin) else f"use {chosen.name}"


def _is_provisional(chosen: PatternSummary, patterns: list[PatternSummary], margin: float) -> bool:
    """The baseline stands only for want of tasks: a rival is ahead by more than the margin."""
    leads = [p.vs_baseline.difference for p in patterns if p.vs_baseline and not p.over_ceiling]
    return chosen.vs_baseline is None and max(leads, default=0) > margin


def gap(comparison: Comparison) -> str:
    reach = units.span_of_points(comparison.low, comparison.high)
    return f"{units.points(comparison.difference)} points (95% interval {reach})"


def _choice(pairing: Pairing, chosen: PatternSummary, over: list[str], provisional: bool) -> str:
    against, baseline = chosen.vs_baseline, pairing.baseline
    if against is None:
        allowed = "within your ceilings " if over else ""
        if not chosen.quality:
            return f"No pattern {allowed}is shown to be better than {chosen.name}, which scored 0."
        if provisional:
            return (
                f"Keep {chosen.name} for now: no other pattern {allowed}is shown to be better yet."
            )
        return f"Use {chosen.name}: no other pattern {allowed}is shown to be better."
    figures = f"{gap(against)}{_at_cost(pairing, chosen)}"
    if against.verdict == "better":
        return f"Use {chosen.name}: it is better than {baseline}, by {figures}."
    if pairing.is_cheaper(chosen.name) and against.low > -pairing.margin:
        return (
            f"Use {chosen.name}: it is cheaper than {baseline} and shown to lose no more than "
            f"{pairing.criteria.margin:g} points, at {figures}."
        )
    return (
        f"Use {chosen.name}, only because of your ceilings: against {baseline} it is "
        f"{against.verdict}, at {figures}."
    )


def _at_cost(pairing: Pairing, pattern: PatternSummary) -> str:
    if (ratio := pattern.ratios["cost"]) is None:
        return ", at a cost that cannot be compared"
    return f" for {units.times(ratio)} the {units.UNIT_NAMES[pairing.cost_unit]}"


def _record(pairing: Pairing, pattern: PatternSummary) -> str:
    verb = "passed {} of" if pairing.metric == "success" else "scored {} on"
    result = f"It {verb.format(units.percent(pattern.quality))} {plural(pattern.tasks, 'task')}"
    if pattern.cost is None:
        return f"{result}."
    return f"{result}, at {units.spending(pattern.cost, pairing.cost_unit)} a task."


def _rest(pairing: Pairing, chosen: PatternSummary, rivals: list[PatternSummary]) -> list[str]:
    def with_verdict(verdict: str) -> list[PatternSummary]:
        return [p for p in rivals if p.vs_baseline and p.vs_baseline.verdict == verdict]

    baseline = pairing.baseline
    also = ""
    if better := listing([pattern.name for pattern in with_verdict("better")]):
        also = f"also better than {baseline}, but not shown to be better value: {better}"
    if chosen.break_even and chosen.break_even.pays == "above":
        worth = break_even_phrase(chosen.break_even, pairing.cost_unit)
        return [f"It is {'; '.join(filter(None, [worth, also]))}."]
    if also:
        return [f"These are {also}."]
    if undecided := with_verdict("undecided"):
        closest = max(undecided, key=lambda p: p.vs_baseline.difference if p.vs_baseline else 0)
        assert closest.vs_baseline
        others = f" and {plural(len(undecided) - 1, 'other')}" if len(undecided) > 1 else ""
        settle = f"; {settle_phrase(closest, pairing.cost_unit)} would settle that one"
        return [
            f"The data cannot tell yet for {closest.name}{others}: {closest.name} is at "
            f"{gap(closest.vs_baseline)}{_at_cost(pairing, closest)}"
            f"{settle if closest.to_settle else ''}."
        ]
    groups = {
        f"within {pairing.criteria.margin:g} points": with_verdict("equivalent"),
        "worse": with_verdict("worse"),
    }
    parts = [
        f"{label}: {listing([pattern.name for pattern in group])}"
        for label, group in groups.items()
        if group
    ]
    return [f"Against {baseline}, these are {'; '.join(parts)}."] if parts else []


def settle_phrase(pattern: PatternSummary, unit: str | None) -> str:
    if not (settle := pattern.to_settle):
        return ""
    cost = "" if settle.cost is None else f" ({units.spending(settle.cost, unit)})"
    return f"about {plural(settle.tasks, 'more task')}{cost}"


def break_even_phrase(found: BreakEven | None, unit: str | None) -> str:
    if found is None:
        return ""
    value, low, high = (units.spending(x, unit) for x in (found.value, found.low, found.high))
    if found.pays == "never":
        if found.low is None:
            return "not worth it at any cost of failure"
        return f"no gain seen; at best, worth it if a failed task costs over {low}"
    if found.pays == "always":
        if found.low is None:
            return "worth it at any cost of failure"
        return f"cheaper with no loss seen; at worst, worth it if a failed task costs under {low}"
    side = "more" if found.pays == "above" else "less"
    open_end = "never" if found.pays == "above" else "always"
    reach = f"{low} to {high}" if found.high is not None else f"from {low} to {open_end}"
    return f"worth it if one failed task costs you {side} than {value} ({reach})"


def vote_phrase(pattern: PatternSummary) -> str:
    if not (found := pattern.vs_vote):
        return ""
    if 0.8 <= found.cost_ratio <= 1.25:
        return "a good match"
    if found.matching_k is None or found.cost_ratio < 0.25:
        return "no match"
    nearer = "single" if found.matching_k == 1 else f"vote:k={found.matching_k}"
    return f"no match, {nearer} is nearer"
