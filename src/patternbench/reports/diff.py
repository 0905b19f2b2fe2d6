"""`diff`: two runs as one, in which each pattern is a suite with an `old` and a `new`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from patternbench.analysis.changes import NEW, OLD, judge_change
from patternbench.analysis.criteria import Criteria
from patternbench.analysis.intervals import ALPHA
from patternbench.analysis.measure import Row
from patternbench.analysis.results import Collector, Results, RunInfo, SuiteInfo, trials_table
from patternbench.analysis.results_file import read_rows
from patternbench.analysis.summary import summarise
from patternbench.errors import InputError
from patternbench.files import digest
from patternbench.models.prices import Prices
from patternbench.reports.publish import deliver, refuse_to_overwrite_a_run, report_files
from patternbench.reports.stored import TRACES, TraceFile, read_info
from patternbench.reports.terminal import print_changes

Key = tuple[str, str]
"""A suite and a pattern."""


@dataclass
class _Side:
    label: str
    path: Path
    rows: list[Row]
    tasks: dict[Key, set[str]]
    families: dict[Key, str]

    @classmethod
    def load(cls, label: str, path: Path) -> "_Side":
        rows = read_rows(path / "trials.csv" if path.is_dir() else path, default_suite="results")
        tasks: dict[Key, set[str]] = {}
        for row in rows:
            tasks.setdefault((row.suite, row.pattern), set()).add(row.task)
        return cls(label, path, rows, tasks, {(r.suite, r.pattern): r.family for r in rows})


def publish_diff(
    old_path: Path, new_path: Path, criteria: Criteria, allowed_rise: float, out: Path, command: str
) -> bool:
    """Whether every pattern passes the gate."""
    refuse_to_overwrite_a_run(out)
    sides = old, new = _Side.load(OLD, old_path), _Side.load(NEW, new_path)
    pairs = _pair_up(old, new)
    common = {name: old.tasks[a] & new.tasks[b] for name, (a, b) in pairs.items()}
    if not any(common.values()):
        raise InputError(f"{old_path} and {new_path} have no pattern and task in common.")
    info = RunInfo([SuiteInfo(name, [OLD, NEW]) for name in pairs], command, criteria)
    for suite, (a, b) in zip(info.suites, pairs.values(), strict=True):
        if alone := len(old.tasks[a] ^ new.tasks[b]):
            suite.notes.append(f"Tasks that only one run has, and are left out: {alone:,}.")
    names = [{keys[index]: name for name, keys in pairs.items()} for index in (0, 1)]

    with TraceFile() as scratch:
        if traced := all((side.path / TRACES).exists() for side in sides):
            results = _from_traces(info, sides, names, common, scratch)
        else:
            rows = [
                row._replace(suite=name, pattern=side.label, planned_tasks=None)
                for side, renamed in zip(sides, names, strict=True)
                for row in side.rows
                if row.task in common.get(name := renamed.get((row.suite, row.pattern), ""), ())
            ]
            results = Results(info, trials_table(rows, info))
        summary = summarise(results, ALPHA / len(pairs))
        read = scratch.read if traced else None
        suites = [
            judge_change(suite, results.trials_of(suite.name), allowed_rise, read)
            for suite in summary.suites
        ]
        summary = replace(summary, suites=suites)
        unpaired = (old.tasks.keys() - names[0].keys()) | (new.tasks.keys() - names[1].keys())
        files = report_files(summary, results, scratch if traced else None)
    left_over = [" / ".join(key) for key in sorted(unpaired)]
    deliver(
        summary, files, None, out, lambda found, console: print_changes(found, left_over, console)
    )
    return all(suite.gate_passed for suite in suites)


def _pair_up(old: _Side, new: _Side) -> dict[str, tuple[Key, Key]]:
    """By name. If that leaves just one on each side, such as two versions of a graph, those too."""
    pairs = {" / ".join(key): (key, key) for key in old.tasks if key in new.tasks}
    gone, come = old.tasks.keys() - new.tasks.keys(), new.tasks.keys() - old.tasks.keys()
    if len(gone) == len(come) == 1 and (
        not pairs or old.families[min(gone)] == new.families[min(come)]
    ):
        before, after = gone.pop(), come.pop()
        pairs[f"{after[0]} / {before[1]} → {after[1]}"] = before, after
    return pairs


def _from_traces(
    info: RunInfo,
    sides: Sequence[_Side],
    names: Sequence[dict[Key, str]],
    common: dict[str, set[str]],
    scratch: TraceFile,
) -> Results:
    collector, runs = Collector(info), [read_info(side.path) for side in sides]
    # Two different stand-in prices would show a change in cost that never happened.
    info.price_as = runs[0].price_as if runs[0].price_as == runs[1].price_as else None
    wordings: dict[Key, set[str]] = defaultdict(set)
    for side, renamed, run in zip(sides, names, runs, strict=True):
        collector.prices = Prices(run.models, info.price_as)
        with TraceFile(side.path / TRACES) as traces:
            for trace, _ in traces.scan():
                name = renamed.get((trace.suite, trace.pattern), "")
                if trace.task in common.get(name, ()):
                    asked = (digest(turn.input + trace.expected) for turn in trace.turns[:1])
                    wordings[name, trace.task].update(asked)
                    trace.suite, trace.pattern = name, side.label
                    collector.add(trace, scratch.append(trace))

    edited = Counter(name for (name, _), found in wordings.items() if len(found) > 1)
    new_suites = {suite.name: suite for suite in runs[1].suites}
    for suite, (ran_as, _) in zip(info.suites, names[1], strict=True):
        ran = new_suites.get(ran_as, suite)
        suite.partial, suite.planned_tasks = ran.partial, ran.planned_tasks
        if count := edited[suite.name]:
            suite.notes.append(f"Tasks whose input or expected answer was edited: {count:,}.")
    return collector.results()
