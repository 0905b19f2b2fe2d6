"""A run's figures and verdicts: what summary.json holds, and every report shows."""

import shlex
from dataclasses import dataclass, field

import pandas as pd

from patternbench.analysis import units
from patternbench.analysis.intervals import ALPHA
from patternbench.analysis.pairing import Pairing
from patternbench.analysis.patterns import PatternSummary, summarise_pattern
from patternbench.analysis.recommend import recommend
from patternbench.analysis.results import Provenance, Results, RunInfo, SuiteInfo
from patternbench.analysis.sweep import Sweep, summarise_sweep
from patternbench.analysis.why import tally
from patternbench.analysis.wording import verdict_sentences
from patternbench.text import listing, plural
from patternbench.trials.trace import COMPLETED, GRADER_ERROR

FORMAT = 1


@dataclass(frozen=True)
class Change:
    task: str
    old: float
    new: float
    parts_at: str


@dataclass(frozen=True)
class SuiteSummary:
    name: str
    recommended: str | None
    verdict: list[str]
    baseline: str
    metric: str
    cost_unit: str | None
    margin: float
    tasks: int
    tasks_left_out: int
    partial: bool
    source: str
    """Which model was recorded, when, and on how many tasks."""
    notes: list[str]
    patterns: list[PatternSummary]
    gate_passed: bool | None = None
    """Like `changes`, only for a diff."""
    changes: list[Change] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Summary:
    format: int = FORMAT
    suites: list[SuiteSummary]
    sweep: Sweep | None = None
    run: RunInfo


def summarise(results: Results, alpha: float = ALPHA) -> Summary:
    run, trials = results.info, results.trials
    knobs = [info.knob for info in run.suites if info.knob]
    alpha /= len(knobs) or 1  # The points of a sweep answer one question together.
    pairings = [
        Pairing(trials[trials["suite"] == info.name], info.patterns, run.criteria, alpha)
        for info in run.suites
    ]
    suites = [_summarise_suite(results, *pair) for pair in zip(run.suites, pairings, strict=True)]
    points = {value: pairing for (_, value), pairing in zip(knobs, pairings, strict=False)}
    sweep = summarise_sweep(knobs[0][0], points) if knobs else None
    return Summary(suites=suites, sweep=sweep, run=run)


def _summarise_suite(results: Results, info: SuiteInfo, pairing: Pairing) -> SuiteSummary:
    patterns = [summarise_pattern(pairing, name, results.steps) for name in pairing.patterns]
    recommended = recommend(pairing) if pairing.baseline in pairing.of else None
    seen = results.provenance.get(info.name, Provenance())
    tasks = int(pairing.trials["task"].nunique())
    return SuiteSummary(
        name=info.name,
        recommended=recommended,
        verdict=verdict_sentences(
            pairing, patterns if pairing.baseline in pairing.of else [], recommended
        ),
        baseline=pairing.baseline,
        metric=pairing.metric,
        cost_unit=pairing.cost_unit,
        margin=pairing.margin,
        tasks=tasks,
        tasks_left_out=int(pairing.left_out["task"].nunique()),
        partial=info.partial,
        source=_source(seen, tasks, max((p.trials // p.tasks for p in patterns), default=1)),
        notes=[
            *_coverage_notes(pairing, info, tasks),
            *_failure_notes(pairing, traced=results.steps is not None),
            *_cost_notes(pairing, patterns, results.info),
            *["That one price hides any real gap between the models."]
            * bool(results.info.price_as and len(seen.models) > 1),
            *info.notes,
            *sorted(seen.remarks),
            *(
                f"The endpoint answered as {served} for each of {listing(sorted(names))}."
                for served, names in sorted(seen.served_by.items())
                if served and len(names) > 1
            ),
        ],
        patterns=patterns,
    )


def _source(seen: Provenance, tasks: int, repeats: int) -> str:
    scope = plural(tasks, "task") + (f" × {repeats} repeats" if repeats > 1 else "")
    if not seen.models:
        return f"Results of {scope}."
    first, last = min(seen.days), max(seen.days)
    when = f"on {first}" if first == last else f"between {first} and {last}"
    return f"Recorded from {listing(sorted(seen.models))} {when}, {scope}."


def _coverage_notes(pairing: Pairing, info: SuiteInfo, tasks: int) -> list[str]:
    notes = []
    if info.partial:
        notes.append(f"Partial: {tasks:,} of {plural(info.planned_tasks or 0, 'task')} finished.")
    left_out = pairing.left_out
    if not left_out.empty:
        ungraded = left_out.loc[left_out["outcome"] == GRADER_ERROR, "task"].nunique()
        count = left_out["task"].nunique()
        causes = {"the grader failed": ungraded, "a trial is unfinished": count - ungraded}
        why = "; ".join(f"{cause} in {n:,}" for cause, n in causes.items() if n)
        notes.append(f"Left out for all patterns: {plural(count, 'task')} ({why}).")
    if len({len(rows) for rows in pairing.by_task.values()}) > 1:
        notes.append(
            "Patterns ran different numbers of tasks. "
            "Differences and ratios use only the tasks that both ran."
        )
    return notes


def _failure_notes(pairing: Pairing, traced: bool) -> list[str]:
    """A crash must not pass for a wrong answer."""
    broken = pairing.trials[~pairing.trials["outcome"].isin([COMPLETED, ""])]
    if broken.empty or not traced:
        return []
    counts = [
        f"{name} " + ", ".join(f"{n:,} {outcome}" for outcome, n in tally(rows["outcome"]).items())
        for name in pairing.patterns
        if not (rows := broken[broken["pattern"] == name]).empty
    ]
    first = broken.iloc[0]
    repeat = ["--repeat", f"{first['repeat']:.0f}"] if first["repeat"] else []
    show = shlex.join(["patternbench", "show", first["task"], first["pattern"], *repeat])
    return [f"Failed with no answer: {'; '.join(counts)}. To see why: {show}"]


def _cost_notes(pairing: Pairing, patterns: list[PatternSummary], run: RunInfo) -> list[str]:
    notes, trials, unit = [], pairing.trials, pairing.cost_unit
    if run.price_as:
        notes.append(f"Cost is these same tokens priced as {run.price_as}, not what was paid.")
    if unit in ("tokens", "calls"):
        lacking = "No price is known" if unit == "tokens" else "No token counts are known"
        if any(pattern.cost_usd for pattern in patterns):
            lacking += f" for {listing([p.name for p in patterns if p.cost_usd is None])}"
        notes.append(f"{lacking}, so the verdict weighs {unit} in place of dollars.")
    for label, has_calls in (
        ("Unmetered", False),
        (f"With no known {units.UNIT_NAMES[unit]}", True),
    ):
        names = [p.name for p in patterns if p.cost is None and (p.calls is not None) == has_calls]
        if unit and names:
            notes.append(f"{label}, so no cost verdict is drawn: {listing(names)}.")
    metered = trials[trials["calls"].notna() & trials["input_tokens"].isna()]
    if unit != "calls" and len(metered):
        notes.append(f"{plural(len(metered), 'trial')} had no token counts. Means leave them out.")
    if run.criteria.cost_ceiling and any(pattern.cost_usd is None for pattern in patterns):
        notes.append("The cost ceiling could not be applied where no price is known.")
    if run.criteria.latency_ceiling and any(pattern.latency_s is None for pattern in patterns):
        notes.append("The latency ceiling could not be applied where latency is unknown.")
    if calls := int(trials["grader_calls"].sum()):
        notes.append(f"The grader made {plural(calls, 'call')}{_grader_cost(trials)}, shown apart.")
    return notes


def _grader_cost(trials: pd.DataFrame) -> str:
    costs = trials["grader_cost_usd"]
    return f" for {units.dollars(float(costs.sum()))}" if costs.notna().all() else ""
