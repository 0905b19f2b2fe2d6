"""`compare`, `report` and `diff`: verdicts from results that already exist."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from patternbench.cli import options
from patternbench.cli.options import option


def _command() -> str:
    return shlex.join(["patternbench", *sys.argv[1:]])


def compare(
    results_file: Annotated[Path, Argument(metavar="RESULTS.csv")],
    baseline: options.Baseline = None,
    margin: options.Margin = None,
    cost_ceiling: options.CostCeiling = None,
    latency_ceiling: options.LatencyCeiling = None,
    out: options.Out = Path("reports/compare"),
) -> None:
    """Give a verdict on a CSV with task, pattern, and success or score."""
    from patternbench.analysis.results_file import read_results
    from patternbench.analysis.summary import summarise
    from patternbench.reports.publish import publish
    from patternbench.runs.workspace import Workspace

    criteria = Workspace().config.verdict.changed(
        baseline=baseline, margin=margin, cost_ceiling=cost_ceiling, latency_ceiling=latency_ceiling
    )
    results = read_results(results_file, criteria)
    results.info.command = _command()
    publish(summarise(results), results, None, out)


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's --out.")] = options.LATEST,
    baseline: options.Baseline = None,
    margin: options.Margin = None,
    cost_ceiling: options.CostCeiling = None,
    latency_ceiling: options.LatencyCeiling = None,
    price_as: options.PriceAs = None,
    no_text: Annotated[
        bool, Option("--no-text", help="Leave out all prompts and answers, for sharing.")
    ] = False,
    out: Annotated[
        Path | None, option("DIR", "Default: RUN, or RUN/shared with --no-text.")
    ] = None,
) -> None:
    """Report a finished run again, with another baseline, margin or price."""
    from patternbench.analysis.results import RunInfo
    from patternbench.reports.publish import report_again

    def change(info: RunInfo) -> RunInfo:
        criteria = info.criteria.changed(
            baseline=baseline,
            margin=margin,
            cost_ceiling=cost_ceiling,
            latency_ceiling=latency_ceiling,
        )
        command = f"{info.command} && {_command()}"
        return replace(info, criteria=criteria, price_as=price_as or info.price_as, command=command)

    report_again(run, out or (run / "shared" if no_text else run), change, text=not no_text)


def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="A run's folder, or its trials.csv.")],
    new: Annotated[Path, Argument(metavar="NEW")],
    max_cost_rise: Annotated[
        float, Option(metavar="PERCENT", min=0, help="A larger rise in cost fails.")
    ] = 10,
    margin: options.Margin = None,
    out: options.Out = Path("reports/diff"),
) -> None:
    """Compare two runs on their common tasks. Exits 1 on a shown loss or a rise in cost."""
    from patternbench.analysis.criteria import Criteria
    from patternbench.reports.diff import publish_diff

    criteria = Criteria(baseline="old").changed(margin=margin)
    if not publish_diff(old, new, criteria, max_cost_rise / 100, out, _command()):
        raise Exit(1)
