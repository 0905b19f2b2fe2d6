"""A suite made from nothing but tasks: the default team, an answer format and a grader."""

import json
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial

from patternbench.errors import InputError
from patternbench.suites import answers, graders
from patternbench.suites.suite import Grader, Judge, Role, Suite
from patternbench.suites.task import Task
from patternbench.text import as_text, shorten

DEFAULT_TEAM = (
    Role(
        "analyst",
        "Sets out the facts.",
        "Set out briefly the facts that matter and what is being asked.",
    ),
    Role("solver", "Works out the answer.", "Work out the answer step by step.", drafts=True),
    Role(
        "checker",
        "Checks the work and gives the final answer.",
        "Check the work, correct any mistake, and give the final answer.",
    ),
)
MAX_LABELS = 100
MAX_NUMERIC_LABELS = 10
MOSTLY = 0.75
MAX_WORDS_OF_A_SHORT_ANSWER = 8


@dataclass(frozen=True)
class Shape:
    """What the expected values look like. Agents are told this, whichever grader is used."""

    grader: str
    because: str
    answer_format: str
    key: Callable[[str], Hashable] = answers.text_key
    has_labels: bool = False


def shape_of(tasks: Sequence[Task]) -> Shape:
    ending = "End your reply with a line of the form `Answer: {}`."
    values = [one for task in tasks for one in graders.accepted(task.expected)]
    objects = [graders.expected_json(task.expected) for task in tasks if not task.needs_human]
    if objects and all(isinstance(one, dict) for one in objects):
        keys = ", ".join(sorted({key for one in objects for key in one}))
        told = f"End your reply with one JSON object, using these keys: {keys}."
        if len({frozenset(one) for one in objects}) > 1:
            told += " Use null for one that does not apply."
        return Shape("json", "are JSON objects", told, _json_key)
    numbers = sum(map(graders.is_quantity, values))
    if MOSTLY * len(values) <= numbers < len(values) and all(map(_is_short, values)):
        return Shape(graders.MIXED, "are mostly numbers", ending.format("<the answer alone>"))
    if values and numbers == len(values):
        told, classes = ending.format("<number>"), sorted(set(values), key=lambda v: (len(v), v))
        are_few = 2 <= len(classes) <= min(MAX_NUMERIC_LABELS, len(tasks) / 4)
        has_labels = are_few and all(map(str.isdecimal, classes))
        if has_labels:
            told = f"Choose exactly one of: {', '.join(classes)}. {told}"
        return Shape("number", "are numbers", told, answers.number_in, has_labels)
    if not values or not all(map(_is_short, values)):
        return Shape("judge", "are free text", "Give your final answer last, after `Answer:`.")
    labels = {answers.label_form(value): value for value in sorted(set(values))}
    # Values that do not repeat are answers, not labels: listing them would give them away.
    if 2 <= len(labels) <= min(MAX_LABELS, len(tasks) / 2):
        listed = ", ".join(labels[label] for label in sorted(labels))
        return Shape(
            "choice",
            f"are {len(labels)} labels",
            f"Choose exactly one of these labels: {listed}. {ending.format('<label>')}",
            partial(answers.label_in, labels=frozenset(values)),
            has_labels=True,
        )
    return Shape("exact", "are short texts", ending.format("<the answer alone>"))


def _is_short(value: str) -> bool:
    words = len(value.split()) + len(re.findall(r"[\u3040-\u9fff]", value)) // 2
    return words <= MAX_WORDS_OF_A_SHORT_ANSWER


def _json_key(reply: str) -> str | None:
    found = answers.json_in(reply)
    return None if found is None else json.dumps(found, sort_keys=True)


def plain_suite(
    tasks: Sequence[Task],
    source: str,
    grader: str | Grader | None,
    judge: Judge,
    roles: Sequence[Role],
) -> Suite:
    shape = shape_of(tasks)
    chosen: Grader | Judge
    if callable(grader):
        chosen, grading = grader, f"the function {getattr(grader, '__name__', 'of the suite')}"
    else:
        name = grader or shape.grader
        grading = grader or f"{name}, chosen because the expected values {shape.because}"
        if name != "judge" or judge.rubric == Judge.rubric:
            _check_expected(tasks, name, source)
        chosen = judge if name == "judge" else graders.make_grader(name, tasks)

    def label(task: Task) -> str:
        return answers.label_form(as_text(task.expected)) if shape.has_labels else ""

    return Suite(
        tasks=tasks,
        roles=roles,
        grader=chosen,
        grading=grading,
        answer_format=shape.answer_format,
        answer_key=shape.key,
        group=label,
    )


def _check_expected(tasks: Sequence[Task], grader: str, source: str) -> None:
    for task in tasks:
        if task.needs_human and not task.expected:
            continue
        place = f"{source}, {task.data or f'task {task.id}'}"
        if not any(one.strip() for one in graders.accepted(task.expected)) and grader != "json":
            raise InputError(
                f"{place}: no expected answer, so nothing can be checked. "
                "Fill it in (for a formula, save it from a spreadsheet program), name "
                "its column with --expected-column, or give a judge a rubric."
            )
        if problem := graders.unfit(grader, task.expected):
            value = shorten(as_text(task.expected), 60)
            raise InputError(f"{place}: '{value}' {problem}, so --grader {grader} cannot use it.")
