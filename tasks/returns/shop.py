"""The order store, and the tools that act on it."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from patternbench import tool

from ..common.shop import find_order

TODAY = date(2026, 3, 20)
WINDOW_DAYS = 30
APPROVAL_ABOVE = 200
OPENED_FEE = 0.1


@dataclass
class Order:
    id: str
    item: str
    paid: int
    days_since_delivery: int
    final_sale: bool = False
    refunded: bool = False
    shows_date: bool = False
    """The store gives the delivery date, and leaves working out the window to the reader."""
    condition: str | None = None

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"item": self.item, "paid": self.paid}
        if self.shows_date:
            record["delivered_on"] = str(TODAY - timedelta(self.days_since_delivery))
        else:
            is_open = self.days_since_delivery <= WINDOW_DAYS
            record["return_window"] = "open" if is_open else "closed"
        if self.refunded:
            record["status"] = "already refunded"
        if self.final_sale:
            record["sale"] = "final"
        if self.condition:
            record["condition"] = self.condition
        return record


@dataclass
class Shop:
    orders: dict[str, Order]
    refunds: list[tuple[str, float]] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)

    def find(self, order_id: str) -> Order:
        return find_order(self.orders, order_id)


@tool("read", seconds=0.05)
async def get_order(world: Shop, order_id: str) -> dict[str, Any]:
    """Look up an order."""
    return world.find(order_id).record()


# Like many real back ends, the store does what it is told: the policy is the agents' job.
@tool("write", seconds=0.2, approval=lambda world, order_id, amount: amount > APPROVAL_ABOVE)
async def refund_order(world: Shop, order_id: str, amount: float) -> str:
    """Pay a refund in dollars, for an order that was looked up."""
    order = world.find(order_id)
    order.refunded = True
    world.refunds.append((order.id, amount))
    return f"Refunded ${amount:g}."


@tool("write", seconds=0.1)
async def reject_return(world: Shop, order_id: str) -> str:
    """Record that a return is rejected."""
    world.rejections.append(world.find(order_id).id)
    return "Return rejected."
