"""The order, shipping, stock and customer systems."""

from dataclasses import dataclass
from typing import Literal

from patternbench import ToolError, tool

from ..common.shop import find_order

Cause = Literal["shipped", "stock", "account", "cancelled"]
CARRIERS = ("DHL", "UPS", "FedEx", "DPD", "USPS", "Royal Mail", "GLS")
# Each hold on an account, and the words by which a reply is known to name it.
HOLDS = {
    "the card has expired": r"card.{0,40}expir|expir.{0,20}card",
    "the address is incomplete": r"address.{0,40}(incomplete|not complete|missing)"
    r"|(incomplete|missing).{0,30}address",
    "an invoice is unpaid": r"invoice.{0,40}(unpaid|paid|outstanding|overdue)"
    r"|(unpaid|outstanding|overdue).{0,20}invoice",
}
_STATUSES = {"stock": "waiting for stock", "account": "on hold"}


@dataclass
class Order:
    id: str
    item: str
    customer_id: str
    cause: Cause
    carrier: str
    date: str
    """Of its arrival, or of the restock."""
    hold: str
    explained: bool = True
    """Its status names the cause of a delay."""


@dataclass
class Store:
    orders: dict[str, Order]


@tool("read", seconds=0.05)
async def get_order(world: Store, order_id: str) -> dict[str, str]:
    """Look up an order."""
    order = find_order(world.orders, order_id)
    status = _STATUSES.get(order.cause, order.cause) if order.explained else "delayed"
    return {"item": order.item, "customer_id": order.customer_id, "status": status}


@tool("read", seconds=0.3)
async def get_shipment(world: Store, order_id: str) -> dict[str, str]:
    """The carrier and arrival date of a shipped order."""
    order = find_order(world.orders, order_id)
    if order.cause != "shipped":
        raise ToolError("That order has no shipment.")
    return {"carrier": order.carrier, "arrives": order.date}


@tool("read", seconds=0.1)
async def get_stock(world: Store, item: str) -> dict[str, str]:
    """Whether an item is in stock, and if not, when it is due."""
    for order in world.orders.values():
        if order.item == item.strip().lower():
            is_out = order.cause == "stock"
            return {"stock": "out", "due": order.date} if is_out else {"stock": "plenty"}
    raise ToolError(f"There is no item {item}.")


@tool("read", seconds=0.1)
async def get_customer(world: Store, customer_id: str) -> dict[str, str]:
    """Any hold on a customer's account."""
    for order in world.orders.values():
        if order.customer_id == customer_id.strip().upper():
            return {"hold": order.hold if order.cause == "account" else "none"}
    raise ToolError(f"There is no customer {customer_id}.")
