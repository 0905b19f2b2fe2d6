"""Results from a CSV: our own trials.csv, or one made elsewhere."""

import math
import re
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

from patternbench.analysis.criteria import Criteria
from patternbench.analysis.measure import CSV_COLUMNS, Row
from patternbench.analysis.results import TEXT_COLUMNS, Results, RunInfo, SuiteInfo, trials_table
from patternbench.errors import InputError
from patternbench.suites.tables import Table, plain_number, read_table
from patternbench.text import as_text

_TRUTHS = {"true": 1, "yes": 1, "pass": 1, "passed": 1, "false": 0, "no": 0, "fail": 0, "failed": 0}
_UNKNOWN = ("", "n/a", "na", "nan", "null", "none", "-")
_BLANK: dict[str, Any] = dict.fromkeys(Row._fields) | dict.fromkeys(TEXT_COLUMNS, "")


def read_results(path: Path, criteria: Criteria) -> Results:
    rows = read_rows(path, default_suite=path.stem)
    patterns: dict[str, dict[str, None]] = {}
    for row in rows:
        patterns.setdefault(row.suite, {})[row.pattern] = None
    suites = [SuiteInfo(name, list(found)) for name, found in patterns.items()]
    points = [re.fullmatch(r"(.+), (\w+) = (\d+)", suite.name) for suite in suites]
    if len({(point[1], point[2]) for point in points if point}) == 1:  # The trials of a sweep.
        for suite, point in zip(suites, points, strict=True):
            suite.knob = (point[2], int(point[3])) if point else None
    info = RunInfo(suites, "", criteria)
    return Results(info, trials_table(rows, info))


def read_rows(path: Path, default_suite: str) -> list[Row]:
    table = read_table(path, CSV_COLUMNS)
    if not {"task", "pattern"} <= set(table.columns) or not {"success", "score"} & {*table.columns}:
        raise InputError(
            f"{path} needs the columns task, pattern, and success or score. "
            f"It has: {', '.join(table.columns)}."
        )
    rows = _rows(path, table, default_suite)
    if all(row.success is None and row.score is None for row in rows):
        raise InputError(f"{path}: no row has a success or a score.")
    if all(row.success is None and row.score in (0, 1, None) for row in rows):
        return [row._replace(success=None if row.score is None else int(row.score)) for row in rows]
    return rows


def _rows(path: Path, table: Table, default_suite: str) -> list[Row]:
    rows: list[Row] = []
    places: dict[tuple[Any, ...], str] = {}
    positions: dict[tuple[str, str], int] = {}
    repeats: Counter[tuple[str, ...]] = Counter()
    spellings: dict[str, str] = {}
    for place, cells in table.rows:
        where, values = f"{path}, {place}", dict(_BLANK)
        for column, cell in cells.items():
            if column in CSV_COLUMNS and cell is not None:
                try:
                    values[column] = _value(column, as_text(cell), table.decimal_comma)
                except ValueError as error:
                    raise InputError(f"{where}: {error}") from None
        for column in ("task", "pattern"):
            if not values[column]:
                raise InputError(f"{where}: the column '{column}' is empty.")
        suite, task, pattern = values["suite"] or default_suite, values["task"], values["pattern"]
        pattern = spellings.setdefault(normalize("NFKC", pattern).casefold(), pattern)
        repeat = repeats[suite, task, pattern] if values["repeat"] is None else values["repeat"]
        repeats[suite, task, pattern] += 1
        if (earlier := places.setdefault((suite, task, pattern, repeat), place)) != place:
            raise InputError(f"{where}: the same task, pattern and repeat as on {earlier}.")
        is_vote = re.fullmatch(r"vote([\W_\d].*)?", pattern, re.I)
        values |= {"suite": suite, "pattern": pattern, "repeat": repeat}
        values["family"] = values["family"] or ("vote" if is_vote else pattern)
        values["position"] = positions.setdefault((suite, task), len(positions))
        rows.append(Row(**values))
    return rows


@lru_cache(4096)  # Most cells repeat one above them.
def _value(column: str, cell: str, decimal_comma: bool) -> Any:
    if column in TEXT_COLUMNS:
        return re.sub(r"^'(?=\s*[=+@-])", "", cell)  # Our own guard against formulas.
    text = cell.casefold()
    if text in _UNKNOWN:
        return None
    if column in ("success", "score") and text in _TRUTHS:
        return _TRUTHS[text]
    number = _number(re.sub(r"[$\s]", "", text), column.endswith("tokens"), decimal_comma)
    if column == "success" and number not in (0, 1):
        raise ValueError(f"success must be 0 or 1, not '{cell}'. Use score for the rest.")
    if number is None or number < 0 or (column == "score" and number > 1):
        wanted = "a number from 0 to 1" if column == "score" else "a plain number, 0 or more"
        raise ValueError(f"{column} must be {wanted}, not '{cell}'.")
    return number


def _number(text: str, whole: bool, decimal_comma: bool) -> float | None:
    if decimal_comma and re.fullmatch(r"\d+[.,]\d{3}", text):  # Here the column settles it.
        text = re.sub("[.,]", "" if whole and "." in text else ".", text)
        decimal_comma = False
    try:
        number = float(plain_number(text.removesuffix("%"), decimal_comma)) / (
            100 if text.endswith("%") else 1
        )
    except ValueError:
        return None
    return number if math.isfinite(number) else None
