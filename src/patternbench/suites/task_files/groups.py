"""Which tasks of a file are not independent of each other."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from patternbench.files import digest
from patternbench.suites.task import Task
from patternbench.suites.task_files import names
from patternbench.suites.task_files.columns import Columns, is_filled
from patternbench.text import as_text, plural

NO_GROUPS = "none"


def with_groups(
    tasks: list[Task], columns: Columns, asked: str | None
) -> tuple[list[Task], list[str]]:
    """And a remark on how they were found. The first way that joins any two tasks is taken."""
    if asked == NO_GROUPS:
        return tasks, []
    for what, keys in _ways(tasks, columns, asked):
        sizes = Counter(filter(None, keys))
        if max(sizes.values(), default=0) in (0, 1, len(tasks)):
            continue
        count = len(sizes) + keys.count("")
        remark = (
            f"Tasks with the same {what} count as one observation: {plural(count, 'group')}. "
            f"To change that, give --group-column a column, or `{NO_GROUPS}`."
        )
        shared = [key if sizes[key] > 1 else "" for key in keys]
        return [replace(task, group=key) for task, key in zip(tasks, shared, strict=True)], [remark]
    return tasks, []


def _ways(
    tasks: list[Task], columns: Columns, asked: str | None
) -> Iterator[tuple[str, list[str]]]:
    def cells(name: str) -> list[str]:
        found = (row.get(name) for _, row in columns.table.rows)
        return [as_text(cell) if is_filled(cell) else "" for cell in found]

    def digests(texts: list[str]) -> list[str]:
        return [text and digest(text, 10) for text in texts]

    if asked:
        name = columns.named(asked, "--group-column")
        yield f"`{name}`", [digest(one, 10) if len(one) > 80 else one for one in cells(name)]
        return
    for name in group_columns(columns.table.columns):
        yield f"`{name}`", cells(name)
    for name in filter(names.CONTEXT.fullmatch, columns.table.columns):
        if columns.values(name) and columns.is_prose(name):
            yield f"`{name}`", digests(cells(name))
    if any(task.history for task in tasks):
        yield (
            "first turns",
            digests([as_text(task.history[:1]) if task.history else "" for task in tasks]),
        )
    said = [
        (task.instructions, *task.history, *task.turns, *filter(None, [task.user]))
        for task in tasks
    ]
    if len(set(said)) < len(said):
        yield "input", digests(list(map(as_text, said)))


def group_columns(columns: list[str]) -> list[str]:
    """`group` itself comes first."""
    return sorted(filter(names.GROUP.fullmatch, columns), key="group".__ne__)
