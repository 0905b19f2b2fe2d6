"""review.csv: a person says which expectations from a log are right."""

import csv
import io
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from patternbench.errors import InputError
from patternbench.logs.tasks import Point
from patternbench.results.trials_csv import cell_text, text_cell
from patternbench.suites.tables import read_table
from patternbench.suites.task_files.reading import TaskFile
from patternbench.text import as_text, plural, shorten

_COLUMNS = ("id", "correct", "agent said before", "user", "expected", "agent replied")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "1", "ok", "right"), True),
    **dict.fromkeys(("no", "n", "false", "0", "wrong"), False),
}


def review_row(id: str, point: Point) -> list[str]:
    row = point.row
    before = (row["history"][-1].get("content") or "") if row["history"] else ""
    calls = [f"{one['name']} {as_text(one['arguments'])}" for one in row.get("expected_tools", [])]
    cells = [
        id,
        "",
        before,
        row.get("user") or row["input"],
        "; ".join(calls) or row["expected"],
        point.reply,
    ]
    return [text_cell(shorten(cell, 1000)) for cell in cells]


def render_review(rows: Iterable[list[str]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows([_COLUMNS, *rows])
    return text.getvalue().encode("utf-8-sig")


def reviewed(file: TaskFile, path: Path) -> TaskFile:
    """Without the tasks that are marked as wrong."""
    verdicts = {}
    for place, cells in read_table(path, _COLUMNS[:2]).rows:
        if said := (
            "" if (cell := cells.get("correct")) is None else as_text(cell).strip().lower()
        ):
            if said not in _ANSWERS:
                raise InputError(
                    f"{path}, {place}: `correct` must be yes, no or empty, not '{said}'."
                )
            verdicts[cell_text(as_text(cells.get("id")))] = _ANSWERS[said]
    tasks, remarks = (
        [task for task in file.tasks if verdicts.get(task.id, True)],
        list(file.remarks),
    )
    if wrong := len(file.tasks) - len(tasks):
        remarks.append(f"Left out as wrong in {path.name}: {plural(wrong, 'task')}.")
    if unread := sum(task.id not in verdicts for task in tasks):
        remarks.append(
            f"The expectations of {unread:,} of {plural(len(tasks), 'task')} are unreviewed: they "
            f"are what the logged agent did, right or wrong. Review them in {path.name}."
        )
    return replace(file, tasks=tasks, remarks=remarks)
