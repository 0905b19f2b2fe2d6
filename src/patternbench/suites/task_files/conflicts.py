"""Tasks that ask the same and expect different answers. No design can pass both."""

from collections.abc import Hashable, Sequence

from patternbench.suites.task import Task


def conflicts(tasks: Sequence[Task]) -> list[tuple[Task, Task]]:
    """Each such task, after the first that has its input."""
    firsts: dict[Hashable, Task] = {}
    found = []
    for task in tasks:
        key = task.instructions, tuple(map(tuple, task.history)), tuple(task.turns), task.user
        first = firsts.setdefault(key, task)
        if (
            first is not task
            and _answers(first)
            and _answers(task)
            and not _answers(first) & _answers(task)
        ):
            found.append((first, task))
    return found


def _answers(task: Task) -> set[str]:
    return {" ".join(answer.casefold().split()).removesuffix(".0") for answer in task.accepted}
