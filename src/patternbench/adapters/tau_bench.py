"""sierra-research/tau-bench as a suite. Its tools, data, policy and tasks stay in your checkout."""

import re
import sys
from copy import deepcopy
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from patternbench import (
    Attempt,
    InputError,
    LazyCopy,
    Role,
    Suite,
    Task,
    Tool,
    ToolError,
    wrap_tool,
)

TRANSFER = "transfer_to_human_agents"
READS = re.compile(r"get_|find_|list_|search_|calculate|think|transfer_")
REFUNDS = re.compile(r"cancel_|return_|exchange_|send_")

Database = dict[str, LazyCopy]


def tau_suite(checkout: str | Path, domain: str) -> Suite:
    """The test tasks of `airline` or `retail`."""
    tools, data, wiki, tasks = _import(Path(checkout).expanduser(), domain)
    database = {name: LazyCopy(table) for name, table in data.load_data().items()}
    by_name = {one.get_info()["function"]["name"]: one for one in tools.ALL_TOOLS}

    def grade(attempt: Attempt) -> dict[str, bool]:
        wanted, task = deepcopy(database), attempt.task.data
        for action in task.actions:
            if action.name in by_name:
                _invoke(by_name[action.name], wanted, **deepcopy(action.kwargs))
        said = [answer.lower().replace(",", "") for answer in attempt.answers]
        checks = {
            f"{n} are as wanted": attempt.world[n].changes == wanted[n].changes for n in wanted
        }
        return checks | {f"says {o}": any(o.lower() in one for one in said) for o in task.outputs}

    own_tasks = getattr(tasks, "TASKS_TEST", None) or tasks.TASKS
    return Suite(
        description=f"The {domain} tasks of tau-bench (Yao et al. 2024).",
        tasks=[Task(str(n), user=task.instruction, data=task) for n, task in enumerate(own_tasks)],
        instructions=wiki.WIKI,
        roles=_roles([_tool(name, one) for name, one in by_name.items()]),
        world=lambda task: deepcopy(database),
        grader=grade,
        answer_key=lambda reply: "",  # Voters agree when their writes do, in whatever words.
        limits={"steps": 30, "turns": 30},
    )


def _roles(tools: list[Tool]) -> list[Role]:
    reads = [tool for tool in tools if not tool.writes]
    refunds = [tool for tool in tools if tool.writes and REFUNDS.match(tool.name)]
    changes = [tool for tool in tools if tool.writes and tool not in refunds]
    return [
        Role("records", "Looks things up.", "Look up whatever the latest message needs.", reads),
        Role(
            "changes",
            "Makes bookings and changes.",
            "If the user has confirmed a booking or a change, make it.",
            reads + changes,
        ),
        Role(
            "refunds",
            "Makes cancellations, returns, exchanges and compensation.",
            "If the user has confirmed a cancellation, a return, an exchange or compensation, "
            "make it. Then reply to the user.",
            reads + refunds,
        ),
    ]


def _tool(name: str, theirs: Any) -> Tool:
    return wrap_tool(
        "read" if READS.match(name) else "write",
        theirs.get_info(),
        partial(_call, theirs),
        ends_conversation=name == TRANSFER,
    )


def _call(theirs: Any, database: Database, /, **arguments: Any) -> str:
    if (result := _invoke(theirs, database, **arguments)).startswith("Error: "):
        raise ToolError(result.removeprefix("Error: "))
    return result


def _invoke(theirs: Any, database: Database, /, **arguments: Any) -> str:
    try:
        return str(theirs.invoke(data=database, **arguments))
    except Exception as error:  # As in the original, the agent reads it and goes on.
        return f"Error: {error}"


def _import(checkout: Path, domain: str) -> list[ModuleType]:
    """Without running its packages' own code, which needs a model client."""
    package = f"tau_bench.envs.{domain}"
    if not (checkout / package.replace(".", "/") / "wiki.md").is_file():
        raise InputError(f"{checkout} is no checkout of tau-bench with the domain '{domain}'.")
    installed = _take_modules()
    try:
        for name in ("tau_bench", "tau_bench.envs", package):
            sys.modules[name] = ModuleType(name)
            sys.modules[name].__path__ = [str(checkout / name.replace(".", "/"))]
        return [
            import_module(f"{package}.{one}") for one in ("tools", "data", "wiki", "tasks_test")
        ]
    finally:
        _take_modules()
        sys.modules.update(installed)


def _take_modules() -> dict[str, ModuleType]:
    names = [name for name in sys.modules.copy() if name.partition(".")[0] == "tau_bench"]
    return {name: sys.modules.pop(name) for name in names}
