"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

LATEST = Path("reports/latest")


def option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


Out = Annotated[Path, Option(metavar="DIR", help="Where the report goes.")]
Baseline = Annotated[str | None, option("NAME", "The pattern to compare with. Default: single.")]
Margin = Annotated[float | None, option("POINTS", "A difference too small to matter. Default: 5.")]
FailureCost = Annotated[float | None, option("USD", "What one failed task costs you.")]
GroupColumn = Annotated[str | None, option("COLUMN", "Tasks that are one observation, or `none`.")]
CostCeiling = Annotated[float | None, option("USD", "Recommend nothing that costs more a task.")]
LatencyCeiling = Annotated[float | None, option("SECONDS", "Recommend nothing slower at p95.")]
PriceAs = Annotated[str | None, option("MODEL", "Price the same tokens as this hosted model.")]
GraderName = Annotated[
    str | None,
    option(
        "NAME",
        "exact, contains, regex, number, math, choice, f1, json, tools, ordered-tools, "
        "assertions, judge, or file.py:function.",
    ),
]
InputColumn = Annotated[str | None, option("COLUMN", "The task file's column of inputs.")]
ExpectedColumn = Annotated[str | None, option("COLUMN", "Its column of expected answers.")]
InputTemplate = Annotated[str | None, option("TEXT", "Such as '{{ passage }} {{ question }}'.")]
Criteria = Annotated[list[str] | None, option("TEXT", "What a judge checks. Repeat it for more.")]
BaseUrl = Annotated[str | None, option("URL", "The model's endpoint.")]
Record = Annotated[bool, Option("--record", help="Make the calls that are missing.")]
MaxCalls = Annotated[int | None, option("N", "Stop after this many new calls.")]
MaxCost = Annotated[float | None, option("USD", "Stop after spending this much. Default: 10.")]
Patterns = Annotated[str | None, option("A,B", "Such as single,vote:k=5, or all.")]
Limit = Annotated[int | None, option("N", "Run a fair mix of this many tasks.")]
Examples = Annotated[int | None, option("N", "Worked examples shown. Default: 5.")]
Concurrency = Annotated[int | None, option("N", "Calls in flight. Default: 8.")]
Instructions = Annotated[str | None, option("TEXT", "Told to every agent.")]
JudgeModel = Annotated[str | None, option("NAME", "The judge. Default: the first of --model.")]
Agents = Annotated[list[str] | None, option("NAME=COMMAND", "Your own app, as one more pattern.")]
UserColumn = Annotated[str | None, option("COLUMN", "What a simulated user wants, or `none`.")]
UserModel = Annotated[str | None, option("NAME", "Plays the user. Default: the first of --model.")]
CheckUser = Annotated[bool | None, Option("--check-user", help="Have the judge check that user.")]
Cassettes = Annotated[Path | None, option("DIR", "Default: cassettes.")]
