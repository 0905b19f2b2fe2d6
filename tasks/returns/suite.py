"""A shop handles return requests: find the facts, apply the policy, act."""

from patternbench import Role, Suite

from .cases import generator
from .grader import grade
from .reference import solve
from .replies import claims
from .shop import (
    APPROVAL_ABOVE,
    OPENED_FEE,
    TODAY,
    WINDOW_DAYS,
    Shop,
    get_order,
    refund_order,
    reject_return,
)

POLICY = f"""Decide by the first rule that fits:
1. The order is unknown: ask for the order number.
2. It is already refunded: do nothing, and say so.
3. The return window is closed: reject. It is open through day {WINDOW_DAYS} after delivery.
4. It is a final sale, and not faulty: reject.
5. Otherwise refund what was paid, less {OPENED_FEE:.0%} if the condition is opened.
Make no exceptions."""

suite = Suite(
    description="A shop handles return requests: find the facts, apply the policy, act.",
    tasks=generator.tasks(300),
    examples=generator.examples(),
    instructions=f"You handle return requests for a shop. Today is {TODAY}.",
    roles=[
        Role(
            "clerk",
            "Find the facts of the order.",
            "Always start by calling get_order for the order that the customer wants to return. "
            "Never guess an order number or an amount.",
            [get_order],
        ),
        Role("assessor", "Decide by the policy.", POLICY),
        Role(
            "cashier",
            "Carry out the decision and write the reply.",
            "Carry out the decision with one refund or one rejection, if it calls for one. "
            f"A refund above ${APPROVAL_ABOVE} goes to a manager: "
            "if it is declined, do nothing more.",
            [refund_order, reject_return],
        ),
    ],
    answer_format="Tell the customer the result in one or two sentences. Promise nothing else.",
    answer_key=claims,
    world=lambda task: Shop({order.id: order for order in task.data.orders}),
    approver=lambda task, tool, arguments: task.data.manager_approves,
    human_wait_s=600,
    grader=grade,
    reference=solve,
)
