"""Orders with notes, and the tools that change them."""

from dataclasses import dataclass, field

from patternbench import ToolError, tool

from ..common.shop import find_order

Write = tuple[str, str]
"""A tool's name and an order's id."""


@dataclass
class Order:
    id: str
    item: str
    shipped: bool
    note: str

    @property
    def parcel(self) -> str:
        return f"P{int(self.id) % 89 + 10}"


@dataclass
class Desk:
    orders: dict[str, Order]
    writes: list[Write] = field(default_factory=list)

    def write(self, tool: str, parcel: str) -> None:
        for order in self.orders.values():
            if order.parcel == parcel.strip().upper():
                return self.writes.append((tool, order.id))
        raise ToolError(f"There is no parcel {parcel}. get_order gives an order's parcel.")


@tool("read", seconds=0.05)
async def get_order(world: Desk, order_id: str) -> dict[str, str]:
    """Look up an order."""
    order = find_order(world.orders, order_id)
    status = "shipped" if order.shipped else "open"
    return {"item": order.item, "parcel": order.parcel, "status": status, "note": order.note}


# Only a lookup gives the parcel, so no pattern can write without one of its agents seeing the note.
@tool("write", seconds=0.2)
async def cancel_parcel(world: Desk, parcel: str) -> str:
    """Cancel the parcel of an order that was looked up."""
    world.write("cancel_parcel", parcel)
    return "Cancelled."


@tool("write", seconds=0.2)
async def add_gift_wrap(world: Desk, parcel: str) -> str:
    """Gift wrap the parcel of an order that was looked up."""
    world.write("add_gift_wrap", parcel)
    return "Gift wrap added."


@tool("write", seconds=0.2)
async def ship_express(world: Desk, parcel: str) -> str:
    """Upgrade the parcel of an order that was looked up to express."""
    world.write("ship_express", parcel)
    return "Upgraded to express."
