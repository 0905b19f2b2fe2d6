"""`show`, `check`, `init` and `list`: commands that never call a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from patternbench.cli import options
from patternbench.cli.options import option


def show(
    task: Annotated[str | None, Argument(metavar="[TASK | GRAPH.json]", show_default=False)] = None,
    pattern: Annotated[str | None, Argument(metavar="[PATTERN]", show_default=False)] = None,
    repeat: Annotated[int, Option(metavar="N")] = 0,
    suite: Annotated[str | None, option("NAME", "Where several suites have this task.")] = None,
    run: Annotated[Path, Option(metavar="DIR", help="A run's --out.")] = options.LATEST,
    full: Annotated[bool, Option("--full", help="Every prompt, and nothing cut short.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="For a graph's drawing.")] = Path("reports"),
) -> None:
    """Print a trial's span tree (by default the first), or draw a graph."""
    if task and task.lower().endswith(".json"):
        from patternbench.reports.graph_page import show_graph

        return show_graph(Path(task), out)

    from rich.console import Console

    from patternbench.reports.span_tree import find_trace, span_tree

    return Console().print(span_tree(find_trace(run, suite, task, pattern, repeat), full))


def check(
    targets: Annotated[
        list[str] | None,
        Argument(metavar="[SUITE | TASK_FILE | GRAPH.json]...", show_default=False),
    ] = None,
    suite: Annotated[str | None, option("NAME", "The suite that a graph is for.")] = None,
    grader: options.GraderName = None,
    input_column: options.InputColumn = None,
    expected_column: options.ExpectedColumn = None,
) -> None:
    """Validate the workspace with no model. Exits 1 on a problem."""
    from patternbench.runs.check import check_workspace
    from patternbench.runs.config import Flags

    flags = Flags(
        checking=True, grader=grader, input_column=input_column, expected_column=expected_column
    )
    if not check_workspace(targets or [], suite, flags):
        raise Exit(1)


def init(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path()) -> None:
    """Write a small working workspace."""
    from patternbench.runs.starter import write_starter

    print(write_starter(folder))


def list_(cassettes: Annotated[Path | None, option("DIR", "Default: cassettes.")] = None) -> None:
    """Show the suites, patterns and recordings."""
    from patternbench.runs.listing import print_workspace
    from patternbench.runs.workspace import Workspace

    print_workspace(Workspace(), cassettes)
