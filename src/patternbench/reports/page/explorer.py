"""The data behind the task grid and the timelines. Each text is stored once, by number."""

from dataclasses import dataclass, field

import orjson

from patternbench.models.messages import Json
from patternbench.reports.page.records import (
    FIELDS,
    Check,
    Details,
    Passage,
    Span,
    Task,
    Trace,
    Trial,
    packed,
)
from patternbench.reports.summary import SuiteSummary, Summary
from patternbench.results.columns import Rows, cells
from patternbench.results.table import Results
from patternbench.results.trace_file import TraceFile

MAX_BYTES = 13_500_000
MAX_TEXT = 50_000


@dataclass
class _Texts:
    numbers: dict[str | Passage, int] = field(default_factory=lambda: {"": 0})
    size: int = 0
    _passages: dict[tuple[int, str], int] = field(default_factory=dict)

    def name(self, text: str | Passage) -> int:
        if (number := self.numbers.get(text)) is None:
            number = self.numbers[text] = len(self.numbers)
            self.size += len(packed(text)) + 1
        return number

    def prose(self, text: str) -> int:
        """Anything that a task, a model or a tool said."""
        if len(text) > MAX_TEXT:
            text = f"{text[:MAX_TEXT]}\n[{len(text) - MAX_TEXT:,} more characters in the traces]"
        return self.name(text)

    def prompt(self, keys: list[str], passages: Json) -> int:
        """Its last passage. Prompts that open alike share those passages."""
        last = 0
        for key in keys:
            if (place := (last, key)) not in self._passages:
                passage = Passage(
                    previous=last,
                    part=self.name(passages[key]["part"]),
                    role=self.name(passages[key]["role"]),
                    text=self.prose(passages[key]["text"]),
                )
                self._passages[place] = self.name(passage)
            last = self._passages[place]
        return last

    def forget_since(self, count: int, size: int) -> None:
        while len(self.numbers) > count:
            self.numbers.popitem()
        self.size = size


@dataclass(slots=True)
class _GridRow:
    task: Task
    answers: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    """Of the traces of its trials, where the run has traces."""

    @property
    def interest(self) -> int:
        grades = {trial.grade for trial in self.task.trials}
        return 2 if len(grades) > 1 else int(grades != {1})


@dataclass(frozen=True)
class Explorer:
    json: bytes
    tasks: int
    without_details: int


def explorer_data(summary: Summary, results: Results, colours: dict[str, int]) -> Explorer:
    texts, suites, rows = _Texts(), [], []
    for suite, info in zip(summary.suites, summary.run.suites, strict=True):
        grid = _grid(suite, info.patterns, results.trials_of(suite.name), texts)
        rows += grid
        suites.append(
            {
                "name": suite.name,
                "baseline": suite.baseline,
                "patterns": [{"name": n, "colour": colours.get(n, 0)} for n in info.patterns],
                "tasks": [row.task for row in grid],
            }
        )
    rows.sort(key=lambda row: -row.interest)
    room, left_out = MAX_BYTES - len(packed(suites)), 0
    for index, row in enumerate(rows):
        before = len(texts.numbers), texts.size
        details = packed(_details(row, results.traces, texts))
        room -= len(details)
        if texts.size > room:
            texts.forget_since(*before)
            left_out = len(rows) - index
            break
        row.task.details = orjson.Fragment(details.decode())  # The bytes hold spare room.
    data = {"fields": FIELDS, "texts": list(texts.numbers), "suites": suites}
    return Explorer(packed(data), len(rows), left_out)


def _grid(suite: SuiteSummary, patterns: list[str], trials: Rows, texts: _Texts) -> list[_GridRow]:
    numbers = {name: number for number, name in enumerate(patterns)}
    rows: dict[str, _GridRow] = {}
    columns = "task", "tags", "pattern", "repeat", "outcome", suite.metric, "answer", "activity"
    for id, tags, pattern, repeat, outcome, grade, answer, activity in cells(trials, *columns):
        if not (row := rows.get(id)):
            row = rows[id] = _GridRow(Task(id=id, tags=[], trials=[]))
        row.task.tags = row.task.tags or [texts.name(tag) for tag in tags]
        row.task.trials.append(
            Trial(
                pattern=numbers[pattern],
                repeat=int(repeat),
                outcome=texts.name(outcome),
                grade=None if grade != grade else round(grade, 3),
            )
        )
        row.answers.append(answer)
        if activity:
            row.offsets.append(activity.offset)
    return list(rows.values())


def _details(row: _GridRow, traces: TraceFile | None, texts: _Texts) -> Details:
    if traces is None:
        bare = [Trace(answer=texts.prose(one), error=0, checks=[], spans=[]) for one in row.answers]
        return Details(input=0, expected=0, traces=bare)
    found = [traces.raw(offset) for offset in row.offsets]
    fullest = max(found, key=lambda trace: len(trace["turns"]))
    said = [fullest["user"]] if fullest.get("user") else fullest["turns"]
    return Details(
        input=texts.prose("\n".join(span["input"] for span in said)),
        expected=texts.prose(fullest["expected"]),
        traces=[_trace(trace, texts) for trace in found],
    )


def _trace(trace: Json, texts: _Texts) -> Trace:
    return Trace(
        answer=texts.prose(trace["answer"]),
        error=texts.prose(trace["error"]),
        checks=[Check(name=texts.prose(name), passed=ok) for name, ok in trace["checks"].items()],
        spans=[
            _span(one, trace["passages"], texts)
            for one in (*trace["turns"], *map(trace.get, ("user", "grading", "user_check")))
            if one
        ],
    )


def _span(one: Json, passages: Json, texts: _Texts) -> Span:
    call = one["call"]
    return Span(
        kind=texts.name(one["kind"]),
        name=texts.name(one["name"]),
        start=round(one["start"], 3),
        end=round(one["end"], 3),
        input=texts.prose(one["input"]),
        output=texts.prose(one["output"]),
        outcome=texts.name(one["outcome"]),
        error=texts.prose(one["error"]),
        marks=[texts.name(mark) for mark in one["marks"]],
        passed=one["passed"],
        input_tokens=call["meter"]["usage"]["input"] if call else 0,
        output_tokens=call["meter"]["usage"]["output"] if call else 0,
        prompt=texts.prompt(call["prompt"], passages) if call else 0,
        children=[_span(child, passages, texts) for child in one["children"]],
    )
