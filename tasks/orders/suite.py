"""Why has an order not come? Every fact in the reply must be from the shop's data."""

from patternbench import Knob, Role, Suite

from ..common.rates import invention_rate
from .cases import generator
from .grader import facts, grade, invents
from .other_tools import other_tools
from .reference import solve
from .store import get_customer, get_order, get_shipment, get_stock

TRACING = """Go by the order's status:
- shipped: call get_shipment, and give the carrier and the date.
- waiting for stock: call get_stock, and give the date.
- on hold: call get_customer, and give the reason.
- delayed: call get_stock, and if there is plenty, get_customer.
- cancelled: say so.
If the order is unknown, ask for the order number."""


def with_other_tools(count: int) -> Suite:
    """The roles share them out, so that a specialist sees half of what a single agent does."""
    others = other_tools(count)
    return Suite(
        description="Why has an order not come? Every fact in the reply must be from the data.",
        tasks=generator.tasks(300),
        examples=generator.examples(),
        instructions="You answer a shop's customers about orders that have not come.",
        roles=[
            Role(
                "clerk",
                "Look up the order.",
                "Always start by calling get_order for the order that the customer is waiting for. "
                "Never guess an order number.",
                [get_order, *others[::2]],
            ),
            Role(
                "tracer",
                "Find the cause and write the reply.",
                TRACING,
                [get_shipment, get_stock, get_customer, *others[1::2]],
            ),
        ],
        answer_format="Reply in one or two sentences. State only facts that a tool gave you.",
        answer_key=facts,
        world=lambda task: task.data,
        grader=grade,
        rates=invention_rate(invents),
        reference=solve,
        knobs={"irrelevant_tools": Knob([0, 20, 100], with_other_tools)},
    )


suite = with_other_tools(0)
