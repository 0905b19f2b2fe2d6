"""The stock system, whose lookups time out where a task's seed says so."""

from collections import Counter
from dataclasses import dataclass, field

from patternbench import ToolError, tool

from ..common.reading import named
from ..common.shop import ITEMS

STORES = ("Leeds", "York", "Bristol", "Oxford", "Derby", "Bath")
EXAMPLE_ITEMS = ("ladder", "mirror", "pillow", "hammer", "candle", "basket")
Shelf = tuple[str, str]
"""An item and a store."""


@dataclass
class Warehouse:
    stock: dict[Shelf, int]
    timeouts: Counter[Shelf] = field(default_factory=Counter)
    """How many more lookups of a shelf will time out."""


@tool("read", seconds=0.1, timeout_s=2, retries=1)
async def get_stock(world: Warehouse, item: str, store: str) -> dict[str, int]:
    """How many of an item one store has."""
    items, stores = named(item, [*ITEMS, *EXAMPLE_ITEMS]), named(store, STORES)
    if len(items) != 1 or len(stores) != 1:
        raise ToolError(f"There is no item {item}." if stores else f"There is no store {store}.")
    shelf = items[0], stores[0]
    if world.timeouts[shelf]:
        world.timeouts[shelf] -= 1
        raise TimeoutError
    return {"count": world.stock.get(shelf, 0)}


@tool("write", seconds=0.1)
async def call_person(world: Warehouse) -> str:
    """Pass the conversation to a person."""
    return "A person will take over."
