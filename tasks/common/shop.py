"""What the suites about the shop have in common."""

from collections.abc import Mapping
from typing import TypeVar

from patternbench import ToolError

AnyOrder = TypeVar("AnyOrder")

ITEMS = (  # noqa: SIM905
    "desk lamp, rain jacket, blender, yoga mat, backpack, kettle, wool scarf, keyboard, tent, "
    "toaster, office chair, bike helmet, speaker, frying pan, wall clock, suitcase, monitor, "
    "hair dryer, chess set, drill, duvet, camera bag, coffee grinder, rug, watch, bookshelf"
).split(", ")
GREETINGS = ("", "", "Hi. ", "Hello, ", "Good morning. ", "Hi there! ")


def find_order(orders: Mapping[str, AnyOrder], order_id: str) -> AnyOrder:
    if order := orders.get(order_id.strip().lstrip("#")):
        return order
    raise ToolError(f"There is no order {order_id}.")
