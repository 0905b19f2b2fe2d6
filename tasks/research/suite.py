"""A question that needs one fact from each of several documents, under a context limit."""

from patternbench import Knob, Role, Suite

from .cases import SIZES, generator, generator_of, usual_size
from .grader import grade, read_answer
from .library import read_page
from .reference import solve

CONTEXT_LIMIT = 2250
"""Room for six pages, so that the usual sizes fall on both sides of it."""


def with_documents(size: int | None) -> Suite:
    return Suite(
        description="A question that needs a fact from each of several documents.",
        tasks=generator_of(size).tasks(300),
        examples=generator.examples(),
        instructions="You answer questions about our suppliers. Each has its own page. "
        "One agent has room for six pages at most.",
        roles=[
            Role(
                "reader",
                "Read a supplier's page and report the fact that is needed.",
                "Call read_page for each supplier that you are asked about, all at once, "
                "and find the fact that is needed. If a lead names suppliers, read only those.",
                [read_page],
            ),
            Role("analyst", "Answer from the facts found.", "Answer from those facts alone."),
        ],
        answer_format="End with `Answer:`, and then only the suppliers and values asked for.",
        answer_key=read_answer,
        world=lambda task: task.data,
        context_limit=CONTEXT_LIMIT,
        grader=grade,
        reference=solve,
        group=lambda task: str(usual_size(task.id)),
        knobs={"documents": Knob(SIZES, with_documents)},
    )


suite = with_documents(None)
