"""A table's tasks, and an account of how they were read."""

from dataclasses import dataclass
from pathlib import Path

from patternbench.suites.tables import TableSource, read_table
from patternbench.suites.tables.table import column_name
from patternbench.suites.task import Task
from patternbench.suites.task_files import names
from patternbench.suites.task_files.briefs import remark_on_user
from patternbench.suites.task_files.columns import Columns
from patternbench.suites.task_files.conflicts import conflicts
from patternbench.suites.task_files.groups import with_groups
from patternbench.suites.task_files.headless import name_columns
from patternbench.suites.task_files.layout import Asked, lay_out
from patternbench.suites.task_files.question import Parts
from patternbench.suites.task_files.rows import RowReader
from patternbench.text import plural

MOST_CONFLICTS = 0.05
"""Up to this share is noise in the labels. More means that a part of the question is missing."""


@dataclass(frozen=True)
class TaskFile:
    source: str
    tasks: list[Task]
    places: dict[str, str]
    """Where each task stands, by its id."""
    description: str
    fates: dict[str, str]
    """What became of each column."""
    remarks: list[str]


def read_tasks(source: TableSource, asked: Asked) -> TaskFile:
    named = [column_name(name) for name in (asked.input_column, asked.expected_column) if name]
    table = read_table(source, {*names.IN_A_HEADER, *named})
    remarks = [f"Not read: {what}." for what in table.skipped]
    if not table.has_header and not (asked.input_column or asked.input_template):
        name_columns(table)
        remarks.append(f"It has no header, so its columns are taken as {', '.join(table.columns)}.")
    columns = Columns(table)
    layout = lay_out(columns, asked)
    reader = RowReader(columns, layout)
    tasks = reader.read()
    if isinstance(layout.input, Parts) and layout.input.withheld:
        remarks.append(f"Withheld from the passages: {', '.join(sorted(layout.input.withheld))}.")
    remarks += _of_conflicts(tasks, reader.places, columns)
    tasks, on_groups = with_groups(tasks, columns, asked.group_column)
    remarks += [*on_groups, *remark_on_user(columns, layout.user)]
    inputs = "the template"
    if isinstance(layout.input, Parts):
        inputs = f"'{layout.input.question}'" if layout.input.question else "a simulated user"
    answers = f" and expected answers from '{layout.expected}'" if layout.expected else ""
    description = f"{Path(table.source).name}, with inputs from {inputs}{answers}."
    fates = {name: columns.fates[name] for name in table.columns}
    return TaskFile(table.source, tasks, reader.places, description, fates, remarks)


def _of_conflicts(tasks: list[Task], places: dict[str, str], columns: Columns) -> list[str]:
    if not (found := conflicts(tasks)):
        return []
    first, second = (places[task.id] for task in found[0])
    problem = f"{second} has the same input and another answer than {first}"
    if len(found) > MOST_CONFLICTS * len(tasks):
        remedy = "If another column tells them apart, send it with --input-template."
        raise columns.question(problem, remedy)
    return [f"Conflicting answers in {plural(len(found), 'task')}. For example, {problem}."]
