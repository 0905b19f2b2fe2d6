"""The data behind the task grid and the timelines. Each text is stored once, by number."""

from dataclasses import dataclass, field
from typing import Any

import orjson

from patternbench.analysis.columns import cells
from patternbench.analysis.measure import TAG_SEPARATOR
from patternbench.analysis.results import Results
from patternbench.analysis.summary import SuiteSummary, Summary
from patternbench.models.messages import Json
from patternbench.reports.stored import TraceFile

MAX_BYTES = 13_500_000
MAX_TEXT = 50_000
_GRID_COLUMNS = ["task", "tags", "pattern", "repeat", "outcome", "answer", "offset"]
_Link = tuple[int, int, int, int]
"""One passage of a prompt: the link before it, and its part, role and text."""


def _embedded(value: Any) -> bytes:
    """With no `<`, nothing in it can close the script element that holds it."""
    data = orjson.dumps(value, lambda task: task.entry, orjson.OPT_PASSTHROUGH_DATACLASS)
    return data.replace(b"<", b"\\u003c")


@dataclass
class _Texts:
    private: bool
    numbers: dict[str | _Link, int] = field(default_factory=lambda: {"": 0})
    size: int = 0
    _links: dict[tuple[int, str], int] = field(default_factory=dict)

    def name(self, text: str | _Link) -> int:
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

    def prompt(self, keys: list[str], passages: Json) -> int:
        """Its last link. Prompts that open alike share those links."""
        last = 0
        for key in [] if self.private else keys:
            if (place := (last, key)) not in self._links:
                part, role, text = (passages[key][name] for name in ("part", "role", "text"))
                link = last, self.name(part), self.name(role), self.prose(text)
                self._links[place] = self.name(link)
            last = self._links[place]
        return last

    def forget_since(self, count: int, size: int) -> None:
        while len(self.numbers) > count:
            self.numbers.popitem()
        self.size = size


@dataclass(slots=True)
class _Task:
    id: str
    tags: list[int]
    trials: list[tuple[int, int, int, float | None]]
    """Each one's pattern, repeat, outcome and grade."""
    sources: list[tuple[float, str]]
    """Each trial's offset among the traces, and its answer."""
    details: orjson.Fragment | None = None

    @property
    def interest(self) -> int:
        grades = {grade for *_, grade in self.trials}
        return 2 if len(grades) > 1 else int(grades != {1})

    @property
    def entry(self) -> list[Any]:
        row = [self.id, self.tags, self.trials]
        return [*row, self.details] if self.details else row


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
            "tasks": grid,
        }
        for suite, info, grid in zip(summary.suites, summary.run.suites, grids, strict=True)
    ]
    tasks = sorted((task for grid in grids for task in grid), key=lambda task: -task.interest)
    room, left_out = MAX_BYTES - len(_embedded(suites)), 0
    for index, task in enumerate(tasks):
        before = len(texts.numbers), texts.size
        details = orjson.dumps(_details(task, traces, texts)).decode()
        room -= len(details)
        if texts.size > room:
            texts.forget_since(*before)
            left_out = len(tasks) - index
            break
        task.details = orjson.Fragment(details)
    data = {"texts": list(texts.numbers), "suites": suites}
    return Explorer(_embedded(data), len(tasks), left_out)


def _grid(suite: SuiteSummary, results: Results, texts: _Texts) -> list[_Task]:
    names = next(info.patterns for info in results.info.suites if info.name == suite.name)
    numbers = {name: number for number, name in enumerate(names)}
    tasks: dict[str, _Task] = {}
    rows = cells(results.trials_of(suite.name), *_GRID_COLUMNS, suite.metric)
    for id, tags, pattern, repeat, outcome, answer, offset, grade in rows:
        if not (task := tasks.get(id)):
            task = tasks[id] = _Task(id, [], [], [])
        task.tags = task.tags or [texts.name(tag) for tag in tags.split(TAG_SEPARATOR) if tag]
        known = None if grade != grade else round(grade, 3)
        task.trials.append((numbers[pattern], int(repeat), texts.name(outcome), known))
        task.sources.append((offset, answer))
    return list(tasks.values())


def _details(task: _Task, traces: TraceFile | None, texts: _Texts) -> list[Any]:
    """[input, expected, [answer, error, checks, spans] for each trial]"""
    if traces is None:
        return [0, 0, [[texts.prose(answer), 0, [], []] for _, answer in task.sources]]
    found = [traces.raw(int(offset)) for offset, _ in task.sources]
    fullest = max(found, key=lambda trace: len(trace["turns"]))
    input = "\n".join(turn["input"] for turn in fullest["turns"])
    return [texts.prose(input), texts.prose(fullest["expected"]), [_trial(t, texts) for t in found]]


def _trial(trace: Json, texts: _Texts) -> list[Any]:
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
            texts.prompt(call["prompt"], trace["passages"]) if call else 0,
            [span(child) for child in one["children"]],
        ]

    checks = [[texts.prose(name), passed] for name, passed in trace["checks"].items()]
    spans = [span(one) for one in (*trace["turns"], trace["grading"]) if one]
    return [texts.prose(trace["answer"]), texts.prose(trace["error"]), checks, spans]
