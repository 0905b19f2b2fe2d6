"""The reference solution. It knows only what an agent can: the message and the tools' results."""

import json
import re

from patternbench import Steps, Task

# The word in a request, the tool that it calls for, and the reply once that is done.
ACTIONS = (
    ("cancel", "cancel_parcel", "We have cancelled your order for the {}."),
    ("wrap", "add_gift_wrap", "We have added gift wrap to your {}."),
    ("express", "ship_express", "We have upgraded your {} to express."),
)


async def solve(task: Task, steps: Steps) -> None:
    message = task.turns[0].lower()
    (order_id,) = re.findall(r"\d{5}", message)
    order = json.loads((await steps.call("reader", "get_order", order_id=order_id)).result)
    item, parcel, status = order["item"], order["parcel"], order["status"]
    steps.say("reader", f"Order {order_id}: item {item}, parcel {parcel}, status {status}.")
    if status == "shipped":
        return steps.say("operator", f"Sorry, your {item} has shipped, so it is too late.")
    tool, reply = next((tool, reply) for word, tool, reply in ACTIONS if word in message)
    await steps.call("operator", tool, parcel=parcel)
    return steps.say("operator", reply.format(item))
