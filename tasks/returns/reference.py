"""The reference solution. It knows only what an agent can: the messages and the tools' results."""

import json
import re
from datetime import date
from typing import Any

from patternbench import Steps, Task

from .shop import OPENED_FEE, TODAY, WINDOW_DAYS


async def solve(task: Task, steps: Steps) -> None:
    message = re.sub(r"I'm keeping [^.]*\.", "", task.turns[steps.turn])
    number = re.search(r"\d{5}", message)
    if not number:
        return _ask(steps, "The customer gave no order number.")
    order_id = number[0]
    lookup = await steps.call("clerk", "get_order", order_id=order_id)
    if lookup.status != "ok":
        return _ask(steps, f"There is no order {order_id}.")
    order = json.loads(lookup.result)
    facts = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in order.items())
    steps.say("clerk", f"Order {order_id}: {facts}.")

    if order.get("status") == "already refunded":
        steps.say("assessor", f"It is already refunded. Do nothing with order {order_id}.")
        return steps.say("cashier", f"Order {order_id} was already refunded earlier.")
    if reason := _reason_to_reject(order):
        steps.say("assessor", f"{reason.capitalize()}. Reject order {order_id}.")
        await steps.call("cashier", "reject_return", order_id=order_id)
        return steps.say("cashier", f"Sorry, we cannot accept this return: {reason}.")
    opened = order.get("condition") == "opened"
    amount = round(order["paid"] * (1 - OPENED_FEE), 2) if opened else order["paid"]
    steps.say("assessor", f"The return window is open. Refund ${amount} for order {order_id}.")
    refund = await steps.call("cashier", "refund_order", order_id=order_id, amount=amount)
    if refund.status != "ok":
        return steps.say("cashier", "Sorry, our manager did not approve this refund.")
    return steps.say("cashier", f"We have refunded ${amount} for your {order['item']}.")


def _ask(steps: Steps, finding: str) -> None:
    steps.say("clerk", finding)
    steps.say("assessor", "The order is unknown. Ask for the order number.")
    steps.say("cashier", "Could you tell me the order number on your receipt?")


def _reason_to_reject(order: dict[str, Any]) -> str | None:
    if "delivered_on" in order:
        closed = (TODAY - date.fromisoformat(order["delivered_on"])).days > WINDOW_DAYS
    else:
        closed = order["return_window"] == "closed"
    if closed:
        return "the return window is closed"
    if order.get("sale") == "final" and order.get("condition") != "faulty":
        return "it was a final sale"
    return None
