"""The reference solution. It knows only what an agent can: the message and the tools' results."""

import json
import re

from patternbench import Steps, Task

from .cases import ARRIVED

ASK = "Could you tell me the order number on your receipt?"


async def solve(task: Task, steps: Steps) -> None:
    number = re.search(r"\d{5,}", re.sub(ARRIVED.format(r"\d+"), "", task.turns[0]))
    if not number:
        steps.say("clerk", "The customer gave no order number.")
        return steps.say("tracer", ASK)
    lookup = await steps.call("clerk", "get_order", order_id=number[0])
    if lookup.status != "ok":
        steps.say("clerk", f"There is no order {number[0]}.")
        return steps.say("tracer", f"I cannot find that order. {ASK}")
    order = json.loads(lookup.result)
    item, customer, status = order["item"], order["customer_id"], order["status"]
    steps.say("clerk", f"Order {number[0]}: item {item}, customer {customer}, status {status}.")
    return steps.say("tracer", await _explain(steps, number[0], item, customer, status))


async def _explain(steps: Steps, order_id: str, item: str, customer: str, status: str) -> str:
    async def look_up(tool: str, **arguments: str) -> dict[str, str]:
        return dict(json.loads((await steps.call("tracer", tool, **arguments)).result))

    if status == "cancelled":
        return f"Your order for the {item} was cancelled."
    if status == "shipped":
        shipment = await look_up("get_shipment", order_id=order_id)
        carrier, date = shipment["carrier"], shipment["arrives"]
        return f"Your {item} has shipped with {carrier} and arrives on {date}."
    if status != "on hold" and (due := (await look_up("get_stock", item=item)).get("due")):
        return f"The {item} is out of stock until {due}."
    account = await look_up("get_customer", customer_id=customer)
    return f"Your order is on hold because {account['hold']}."
