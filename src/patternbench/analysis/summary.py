"""A run's figures and verdicts: what summary.json holds, and every report shows."""

from dataclasses import dataclass, field

from patternbench.analysis.intervals import ALPHA
from patternbench.analysis.notes import notes_on, source_of
from patternbench.analysis.pairing import Pairing
from patternbench.analysis.patterns import PatternSummary, summarise_pattern
from patternbench.analysis.recommend import recommend
from patternbench.analysis.results import Provenance, Results, RunInfo, SuiteInfo
from patternbench.analysis.sweep import Sweep, summarise_sweep
from patternbench.analysis.wording import verdict_sentences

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
    run = results.info
    knobs = [info.knob for info in run.suites if info.knob]
    suites, points = [], {}
    for info in run.suites:
        # The points of a sweep answer one question together.
        own_alpha = alpha / len(knobs) if info.knob else alpha
        pairing = Pairing(results.trials_of(info.name), info.patterns, run.criteria, own_alpha)
        suites.append(_summarise_suite(results, info, pairing))
        if info.knob:
            points[info.knob[1]] = pairing
    sweep = summarise_sweep(knobs[0][0], points) if knobs else None
    return Summary(suites=suites, sweep=sweep, run=run)


def _summarise_suite(results: Results, info: SuiteInfo, pairing: Pairing) -> SuiteSummary:
    patterns = [summarise_pattern(pairing, name, results.traced) for name in pairing.patterns]
    recommended = recommend(pairing) if pairing.baseline in pairing.of else None
    seen = results.provenance.get(info.name, Provenance())
    repeats = max((p.trials // p.tasks for p in patterns), default=1)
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
        tasks=pairing.tasks,
        tasks_left_out=len(set(pairing.left_out["task"])),
        partial=info.partial,
        source=source_of(seen, pairing.tasks, repeats),
        notes=notes_on(results, info, pairing, patterns),
        patterns=patterns,
    )
