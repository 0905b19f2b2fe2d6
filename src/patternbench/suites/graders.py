"""The graders for tasks that have an expected answer."""

import json
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from patternbench.suites import answers
from patternbench.suites.suite import Attempt, Grader
from patternbench.suites.task import Task
from patternbench.text import as_text

NAMES = ("exact", "contains", "regex", "number", "choice", "json", "judge")
MIXED = "number or exact"


def accepted(expected: Any) -> list[str]:
    """A list, or a cell that holds a JSON list, gives several acceptable answers."""
    value = expected_json(expected) if isinstance(expected, str) else expected
    if isinstance(value, list) and all(not isinstance(item, list | dict) for item in value):
        return [as_text(item) for item in value]
    return [] if expected is None else [as_text(expected)]


def expected_json(expected: Any) -> Any:
    if not isinstance(expected, str):
        return expected
    try:
        return json.loads(expected) if expected.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


@lru_cache(maxsize=4096)
def expected_number(expected: str) -> Fraction | None:
    """A number alone, or a worked solution that ends in `#### 18`."""
    return answers.only_number(expected.rpartition("####")[2])


def _exact(expected: str, reply: str) -> bool:
    wanted = answers.normalise(expected)
    if wanted in (answers.text_key(reply), answers.normalise(answers.final_answer(reply))):
        return True
    if re.fullmatch(r"0|-?[1-9]\d{0,300}", wanted):  # Not 007, which is a code.
        given = answers.text_key(reply)
        return not re.match(r"0\d|.*%", given) and answers.only_number(given) == int(wanted)
    return wanted == answers.normalise(reply)


def _contains(expected: str, reply: str) -> bool:
    answer = answers.normalise(answers.final_answer(reply))
    return bool(answers.mentions(answers.normalise(expected), answer)) or _exact(expected, reply)


def _regex(expected: str, reply: str) -> bool:
    return re.search(expected, answers.final_answer(reply)) is not None


def _number(expected: str, reply: str) -> bool:
    wanted, given = expected_number(expected), answers.number_in(reply)
    if wanted is None or given is None:
        return False
    if given / 100 == wanted and "%" in answers.final_answer(reply):
        return True  # A spreadsheet stores 11% as 0.11.
    # Whole numbers are exact. Others allow for a spreadsheet's binary fractions.
    return given == wanted or (wanted.denominator > 1 and abs(given / wanted - 1) < 1e-9)


def is_quantity(expected: str) -> bool:
    return not re.match(r"0\d", expected) and expected_number(expected) is not None


def _number_or_exact(expected: str, reply: str) -> bool:
    return (_number if is_quantity(expected) else _exact)(expected, reply)


def _same_json(expected: Any, given: Any) -> bool:
    if isinstance(expected, dict) and isinstance(given, dict):
        same_keys = expected.keys() == given.keys()
        return same_keys and all(_same_json(expected[key], given[key]) for key in expected)
    if isinstance(expected, list) and isinstance(given, list):
        return len(expected) == len(given) and all(map(_same_json, expected, given))
    return isinstance(expected, bool) == isinstance(given, bool) and bool(expected == given)


def _json(attempt: Attempt) -> dict[str, bool]:
    expected = expected_json(attempt.task.expected)
    given = answers.json_in(attempt.answer, type(expected))
    if not (expected and isinstance(given, dict)):
        return {"json": given is not None and _same_json(expected, given)}
    # Null is the same as absent: agents are told every key that any task uses.
    keys = [key for key in expected | given if key in expected or given[key] is not None]
    return {key: _same_json(expected.get(key), given.get(key)) for key in keys}


def make_grader(name: str, tasks: Sequence[Task]) -> Grader:
    matches = _choice(tasks) if name == "choice" else _MATCHERS.get(name)

    async def grade(attempt: Attempt) -> dict[str, bool]:  # Async, to be spared a thread.
        if matches is None:
            return _json(attempt)
        return {name: any(matches(one, attempt.answer) for one in accepted(attempt.task.expected))}

    return grade


def _choice(tasks: Sequence[Task]) -> Callable[[str, str], bool]:
    labels = frozenset(one for task in tasks for one in accepted(task.expected))
    return lambda expected, reply: answers.label_in(reply, labels) == answers.label_form(expected)


_MATCHERS = {
    MIXED: _number_or_exact,
    "exact": _exact,
    "contains": _contains,
    "regex": _regex,
    "number": _number,
}


def unfit(name: str, expected: Any) -> str | None:
    """Why no answer could pass this grader, if that is so."""
    if name == "json":
        return None if isinstance(expected_json(expected), dict | list) else "is not JSON"
    for one in accepted(expected):
        if name == "number" and expected_number(one) is None:
            return "is not a number"
        if name == "regex":
            try:
                if re.search(one, ""):
                    return "is a regular expression that an empty answer matches"
            except re.error as error:
                return f"is not a regular expression ({error})"
    return None
