"""Tools that a shop might have, and that no task here needs."""

from dataclasses import replace
from itertools import product

from patternbench import Tool, ToolError, tool

_SUBJECTS = (  # noqa: SIM905
    "supplier, campaign, review, gift card, shift, payslip, banner, coupon, lease, forecast, "
    "newsletter, survey, tax filing, job opening, photo shoot, trademark, expense, meeting room, "
    "affiliate, blog post"
).split(", ")
_ASPECTS = ("details", "history", "owner", "cost", "documents")
MOST = len(_SUBJECTS) * len(_ASPECTS)


@tool("read", seconds=0.05)
async def _find_nothing(world: object, id: str) -> str:
    raise ToolError(f"There is no record {id}.")


def other_tools(count: int) -> list[Tool]:
    if count > MOST:
        raise ValueError(f"there are {MOST} at most")
    return [
        replace(
            _find_nothing,
            name=f"get_{subject}_{aspect}".replace(" ", "_"),
            description=f"The {aspect} of one {subject}.",
        )
        for aspect, subject in list(product(_ASPECTS, _SUBJECTS))[:count]
    ]
