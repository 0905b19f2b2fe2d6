"""The data behind the task grid and the timelines. Each text is stored once, by number."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import orjson

from patternbench.analysis.measure import TAG_SEPARATOR
from patternbench.analysis.results import Results
from patternbench.analysis.summary import SuiteSummary, Summary
from patternbench.models.messages import Json
from patternbench.reports.stored import TraceFile

MAX_BYTES = 13_500_000
MAX_TEXT = 50_000
_GRID_COLUMNS = ["task", "tags", "pattern", "repeat", "outcome", "answer", "offset"]


def _embedded(value: Any) -> bytes:
    """With no `<`, nothing in it can close the script element that holds it."""
    return orjson.dumps(value).replace(b"<", b"\\u003c")


@dataclass
class _Texts:
    private: bool
    numbers: dict[str, int] = field(default_factory=lambda: {"": 0})
    size: int = 0

    def name(self, text: str) -> int:
        if (number := self.numbers.get(text)) is None:
            number = self.numbers[text] = len(self.numbers)
            self.size += len(_embedded(text)) + 1
        return number

    def prose(self, text: str) -> int:
        """Anything that a task, a model or a tool said."""
        if self.private:
            return 0
        if len(text) > MAX_TEXT:
            text = f"{text[:MAX_TEXT]}\n[{len(text) - MAX_TEXT:,} more characters in the traces]"
        return self.name(text)

    def forget_since(self, count: int, size: int) -> None:
        while len(self.numbers) > count:
            self.numbers.popitem()
        self.size = size


@dataclass(slots=True)
class _Task:
    entry: list[Any]
    """[id, tags, trials, details]. A trial is [pattern, repeat, outcome, grade]."""
    sources: list[tuple[float, str]]
    """Each trial's offset among the traces, and its answer."""
    interest: int


@dataclass(frozen=True)
class Explorer:
    json: bytes
    tasks: int
    without_details: int


def explorer_data(
    summary: Summary,
    results: Results,
    traces: TraceFile | None,
    colours: dict[str, int],
    text: bool,
) -> Explorer:
    texts = _Texts(private=not text)
    grids = [_grid(suite, results, texts) for suite in summary.suites]
    suites = [
        {
            "name": suite.name,
            "baseline": suite.baseline,
            "patterns": [[name, colours.get(name, 0)] for name in info.patterns],
            "tasks": [task.entry for task in grid],
        }
        for suite, info, grid in zip(summary.suites, summary.run.suites, grids, strict=True)
    ]
    tasks = sorted((task for grid in grids for task in grid), key=lambda task: -task.interest)
    room, left_out = MAX_BYTES - len(_embedded(suites)), 0
    for index, task in enumerate(tasks):
        before = len(texts.numbers), texts.size
        details = _details(task, traces, texts)
        room -= len(orjson.dumps(details))
        if texts.size > room:
            texts.forget_since(*before)
            left_out = len(tasks) - index
            break
        task.entry.append(details)
    data = {"texts": list(texts.numbers), "suites": suites}
    return Explorer(_embedded(data), len(tasks), left_out)


def _grid(suite: SuiteSummary, results: Results, texts: _Texts) -> list[_Task]:
    columns = [*_GRID_COLUMNS, suite.metric]
    trials = results.trials.loc[results.trials["suite"] == suite.name, columns]
    names = next(info.patterns for info in results.info.suites if info.name == suite.name)
    numbers = {name: number for number, name in enumerate(names)}
    ordered = trials.iloc[trials["task"].factorize()[0].argsort(kind="stable")]
    rows = zip(*(ordered[column] for column in columns), strict=True)
    tasks = []
    for id, group in groupby(rows, key=lambda row: row[0]):
        cells, sources, tags = [], [], ""
        for _, tagged, pattern, repeat, outcome, answer, offset, grade in group:
            known = None if grade != grade else round(grade, 3)
            cells.append([numbers[pattern], int(repeat), texts.name(outcome), known])
            sources.append((offset, answer))
            tags = tags or tagged
        grades = {cell[3] for cell in cells}
        interest = 2 if len(grades) > 1 else int(grades != {1})
        labels = [texts.name(tag) for tag in tags.split(TAG_SEPARATOR) if tag]
        tasks.append(_Task([id, labels, cells], sources, interest))
    return tasks


def _details(task: _Task, traces: TraceFile | None, texts: _Texts) -> list[Any]:
    """[input, expected, [answer, error, checks, spans] for each trial]"""
    if traces is None:
        return [0, 0, [[texts.prose(answer), 0, [], []] for _, answer in task.sources]]
    found = [traces.raw(int(offset)) for offset, _ in task.sources]
    fullest = max(found, key=lambda trace: len(trace["turns"]))
    input = "\n".join(turn["input"] for turn in fullest["turns"])
    return [texts.prose(input), texts.prose(fullest["expected"]), [_trial(t, texts) for t in found]]


def _trial(trace: Json, texts: _Texts) -> list[Any]:
    passages = {
        key: texts.prose(f"{passage['part']}|{passage['role']}|{passage['text']}")
        for key, passage in trace["passages"].items()
    }

    def span(one: Json) -> list[Any]:
        call = one["call"]
        return [
            texts.name(one["kind"]),
            texts.name(one["name"]),
            round(one["start"], 3),
            round(one["end"], 3),
            texts.prose(one["input"]),
            texts.prose(one["output"]),
            texts.name(one["outcome"]),
            texts.prose(one["error"]),
            [texts.name(mark) for mark in one["marks"]],
            one["passed"],
            call and [call["meter"]["usage"]["input"], call["meter"]["usage"]["output"]],
            [passages[key] for key in call["prompt"] if passages[key]] if call else [],
            [span(child) for child in one["children"]],
        ]

    checks = [[texts.prose(name), passed] for name, passed in trace["checks"].items()]
    spans = [span(one) for one in (*trace["turns"], trace["grading"]) if one]
    return [texts.prose(trace["answer"]), texts.prose(trace["error"]), checks, spans]
