"""Keeps a table of results from pooling rows that do not belong together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from patternbench.errors import InputError
from patternbench.results.row import CSV_COLUMNS, FLAG_COLUMNS, Row
from patternbench.suites.tables.table import Table, column_name
from patternbench.suites.task_files.groups import NO_GROUPS, group_columns
from patternbench.text import as_text, unknown

_DATA_SET = re.compile(r"(data_?set|benchmark|corpus|split|task_?set|test_?set|eval)(_name|_id)?")
_MODEL = re.compile(r"(llm|model|engine|provider|backbone)(_name|_id|_version)?")
_REPEAT = re.compile(r"(run|seed|trial|epoch|attempt|rep|sample|iteration|replicate)(_\w+)?")


def check_spellings(table: Table) -> None:
    """`Single`, `single ` and `single.` may be one design, or a slip, or three."""
    for column in ("suite", "pattern", "task"):
        spellings: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for place, cells in table.rows:
            written = table.untrimmed.get(place, cells).get(column)
            text = normalize("NFC", as_text("" if written is None else written))
            plain = normalize("NFKC", text).strip().casefold().removesuffix(".")
            spellings[plain][text].add(as_text(cells.get("pattern")))
        for forms in (forms for forms in spellings.values() if len(forms) > 1):
            (one, its_patterns), (other, others_patterns), *_ = forms.items()
            if column != "task" or not its_patterns & others_patterns:  # Ids may differ in case.
                raise InputError(
                    f"{table.source}: are {one!r} and {other!r} one {column} or two? "
                    "Spell them the same, or give them clearly different names."
                )


def separate(table: Table, rows: Sequence[Row]) -> list[str]:
    """A data set becomes a suite, and a model a part of a design's name. Returns notes on that."""
    others = [name for name in table.columns if name not in (*CSV_COLUMNS, *FLAG_COLUMNS)]
    notes = []
    for name in filter(_DATA_SET.fullmatch, others):
        if _varies(values := _cells(table, name), [row.suite for row in rows]):
            for row, value in zip(rows, values, strict=True):
                row.suite = " / ".join(filter(None, [row.suite, value]))
            notes.append(f"Each `{name}` is a suite of its own. To pool them, delete that column.")
    for name in filter(_MODEL.fullmatch, table.columns):
        if _varies(values := _cells(table, name), [(row.suite, row.pattern) for row in rows]):
            for row, value in zip(rows, values, strict=True):
                row.pattern = f"{row.pattern} ({value})" if value else row.pattern
            notes.append(f"Each `{name}` is a design of its own. To pool them, delete that column.")
    trials = [(row.suite, row.task, row.pattern, row.repeat) for row in rows]
    if len(set(trials)) < len(trials):
        for name in (name for name in others if not _REPEAT.fullmatch(name)):
            if _splits_every_trial(_cells(table, name), trials):
                raise InputError(
                    f"{table.source}: rows of one task and pattern differ in `{name}`. If they are "
                    "repeats, delete that column. If not, add it to the pattern's name, or rename "
                    "it to `suite` or `model`."
                )
    return notes


def set_groups(table: Table, rows: Sequence[Row], asked: str | None) -> list[str]:
    if asked and asked != NO_GROUPS and column_name(asked) not in table.columns:
        raise InputError(f"--group-column: {unknown('column', asked, table.columns)}")
    found = group_columns(table.columns)
    name = column_name(asked) if asked else next(iter(found), NO_GROUPS)
    values = [""] * len(rows) if name == NO_GROUPS else _cells(table, name)
    if _varies(values, [(row.suite, row.task) for row in rows], ignoring=""):
        raise InputError(
            f"{table.source}: one task is in several groups of `{name}`. If that column does not "
            f"group the tasks, rename it or add --group-column {NO_GROUPS}."
        )
    for row, value in zip(rows, values, strict=True):
        row.group = value
    return [f"Groups of tasks are read from `{name}`."] if any(values) else []


def _cells(table: Table, column: str) -> list[str]:
    return ["" if (cell := row.get(column)) is None else as_text(cell) for _, row in table.rows]


def _varies(values: Sequence[str], within: Sequence[object], ignoring: str | None = None) -> bool:
    pairs = {pair for pair in zip(within, values, strict=True) if pair[1] != ignoring}
    return len(pairs) > len({key for key, _ in pairs})


def _splits_every_trial(values: Sequence[str], trials: Sequence[object]) -> bool:
    """Into the same few parts, which an answer or a timestamp does not."""
    parts = defaultdict(list)
    for trial, value in zip(trials, values, strict=True):
        parts[trial].append(value)
    pooled = [found for found in parts.values() if len(found) > 1]
    is_few = len(set(values)) <= max(map(len, pooled)) + 1
    return is_few and all(len(set(found)) > 1 for found in pooled)
