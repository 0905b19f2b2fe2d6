"""Five roles summarise one short report."""

from patternbench import Role, Suite, ToolError, tool

from ..common.rates import invention_rate
from .cases import generator
from .grader import facts, grade, invents
from .reference import solve


@tool("read", seconds=0.1)
async def read_report(world: dict[str, str], report_id: str) -> str:
    """Read a report."""
    if report := world.get(report_id.strip().upper()):
        return report
    raise ToolError(f"There is no report {report_id}.")


suite = Suite(
    description="Five roles summarise one short report.",
    tasks=generator.tasks(300),
    examples=generator.examples(),
    instructions="You summarise project reports.",
    roles=[
        Role("planner", "List the topics to cover.", "List the topics that the request asks for."),
        Role(
            "retriever",
            "Find the facts in the report.",
            "Always call read_report, and find the value for each topic. A correction replaces the "
            "earlier value. Other projects do not count. A topic may be not stated.",
            [read_report],
        ),
        Role(
            "writer",
            "Draft the summary.",
            "Put those facts into one sentence, within the word limit.",
            drafts=True,
        ),
        Role(
            "reviewer",
            "Check the draft.",
            "Check each topic in the draft against the facts: it is right, missing or wrong.",
            [read_report],
        ),
        Role("publisher", "Give the final summary.", "Mend what is missing or wrong, if anything."),
    ],
    answer_format="Reply with the summary alone. State nothing that the report does not.",
    answer_key=facts,
    world=lambda task: task.data,
    grader=grade,
    rates=invention_rate(invents),
    reference=solve,
)
