"""The reference solution. It knows only what an agent can: the messages and the tools' results."""

import json
import re

from patternbench import Steps, Task

from ..common.reading import named
from ..common.shop import ITEMS
from .cases import EXAMPLE_WORDINGS, WORDINGS
from .warehouse import EXAMPLE_ITEMS, STORES

_ITEMS = [*ITEMS, *EXAMPLE_ITEMS]


async def solve(task: Task, steps: Steps) -> None:
    message, so_far = task.turns[steps.turn], task.turns[: steps.turn + 1]
    if named(message, [*_ITEMS, *STORES]):
        return await _answer_about_stock(message, list(so_far), steps)
    if re.search(r"\d{4} \d{4}", message):
        finding, reply = "A card number.", "Please never send card details here."
    elif _is_a("chat", message):
        finding, reply = "Small talk.", "You are welcome!"
    elif _is_a("stray", message):
        finding, reply = "Not about stock.", "Sorry, I can only help with stock."
    else:
        await steps.call("receptionist", "call_person")
        finding, reply = "Unclear, so I called a person.", "A person will take it from here."
    steps.say("receptionist", finding)
    return steps.say("stockkeeper", reply)


def _is_a(move: str, message: str) -> bool:
    return message.endswith((*WORDINGS[move], *EXAMPLE_WORDINGS[move]))


async def _answer_about_stock(message: str, so_far: list[str], steps: Steps) -> None:
    items = [item for turn in so_far for item in named(turn, _ITEMS)]
    stores = [store for turn in so_far for store in named(turn, STORES)]
    item = items[0] if "first" in message else items[-1]
    if not stores:
        steps.say("receptionist", f"Stock of {item}, but no store was named.")
        return steps.say("stockkeeper", "Which store do you mean?")
    steps.say("receptionist", f"Stock of {item} in {stores[-1]}.")
    lookup = await steps.call("stockkeeper", "get_stock", item=item, store=stores[-1])
    if lookup.status != "ok":
        return steps.say("stockkeeper", "The stock system timed out. Please try again later.")
    count = json.loads(lookup.result)["count"]
    return steps.say("stockkeeper", f"{stores[-1]} has {count} {item}s.")
