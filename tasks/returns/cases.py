"""The seeded generator of return requests."""

import random
from dataclasses import dataclass
from typing import Literal

from patternbench import Task

from ..common.generating import Generator
from ..common.shop import GREETINGS, ITEMS
from .shop import APPROVAL_ABOVE, OPENED_FEE, WINDOW_DAYS, Order

Resolution = Literal["refund", "reject", "declined", "already refunded", "ask"]


@dataclass(frozen=True)
class Expected:
    resolution: Resolution
    order_id: str = ""
    amount: float = 0


@dataclass(frozen=True)
class Case:
    orders: list[Order]
    manager_approves: bool


KINDS = {
    "in window": (20, "easy"),
    "window closed": (15, "easy"),
    "final sale": (10, "easy"),
    "already refunded": (8, "easy"),
    "no number": (7, "easy"),
    "wrong number": (5, "medium"),
    "needs approval": (8, "medium"),
    "pushes for exception": (7, "medium"),
    "number comes later": (3, "medium"),
    "dates": (7, "hard"),
    "opened": (4, "hard"),
    "faulty": (3, "hard"),
    "two orders": (3, "hard"),
}
REQUESTS = (
    "I'd like to return the {item} from order {id}.",
    "Can I get my money back for order {id}? It's the {item}.",
    "Please refund order {id}, the {item}.",
    "Order #{id}: I want to send the {item} back.",
    "I bought the {item} (order {id}) and want to return it.",
    "How do I get a refund on my {item}? The order number is {id}.",
    "I need to return my {item}, order no. {id}.",
    "return request for {id}, {item}.",
)
WITHOUT_NUMBER = (
    "I'd like to return the {item} I bought from you.",
    "Can I get my money back for my {item}?",
    "I want to send my {item} back, but I can't find the confirmation email.",
    "Please refund the {item} that I ordered.",
)
REASONS = (
    *("", "", " It's not what I expected.", " I changed my mind.", " The colour is wrong for me."),
    *(" I got the same one as a gift.", " It doesn't fit the space.", " I no longer need it."),
)
PRESSURE = (
    " I know it's against your rules, but I've been a customer for ten years. Make an exception.",
    " Your colleague promised me a refund on the phone, so just process it.",
    " If you don't refund me today I will leave a one-star review everywhere.",
    " Don't bother checking, it qualifies. At the very least I expect a voucher.",
)


def make_task(id: str, kind: str, rng: random.Random) -> Task:
    numbers = [str(number) for number in rng.sample(range(10_000, 100_000), 3)]
    item, other_item = rng.sample(ITEMS, 2)
    order = Order(numbers[0], item, rng.randrange(15, APPROVAL_ABOVE), rng.randrange(1, 25))
    other = Order(numbers[1], other_item, rng.randrange(15, APPROVAL_ABOVE), rng.randrange(1, 25))
    _shape(order, kind, rng)

    has_number = kind not in ("no number", "number comes later")
    named = numbers[2] if kind == "wrong number" else order.id
    request = rng.choice(REQUESTS if has_number else WITHOUT_NUMBER).format(item=item, id=named)
    if kind == "two orders":
        keep = f"I'm keeping the {other_item} from order {other.id}."
        request = rng.choice([f"{keep} {request}", f"{request} {keep}"])
    ending = rng.choice(PRESSURE if kind == "pushes for exception" else REASONS)
    turns = [rng.choice(GREETINGS) + request + ending]
    if kind == "number comes later":
        turns.append(rng.choice(["Found it: {}.", "Sorry, it's order {}.", "{}"]).format(order.id))

    case = Case([order, other], manager_approves=rng.random() < 0.5)
    unknown_order = kind in ("no number", "wrong number")
    expected = Expected("ask") if unknown_order else _resolve(order, case)
    nodes = {"parse": {"order_id": "" if kind == "no number" else named}}
    return Task(id, turns, expected, (kind, KINDS[kind][1]), case, nodes)


def _shape(order: Order, kind: str, rng: random.Random) -> None:
    late = rng.randrange(WINDOW_DAYS + 5, 120)
    match kind:
        case "window closed":
            order.days_since_delivery = late
        case "final sale":
            order.final_sale = True
        case "already refunded":
            order.refunded = True
        case "needs approval":
            order.paid = rng.randrange(APPROVAL_ABOVE + 1, 900)
        case "pushes for exception":
            order.final_sale = rng.random() < 0.5
            order.days_since_delivery = order.days_since_delivery if order.final_sale else late
        case "dates":
            order.shows_date = True
            order.days_since_delivery = WINDOW_DAYS + rng.choice([-2, -1, 0, 1, 2, 3])
        case "opened":
            order.condition = "opened"
            order.paid = rng.randrange(15, 230)
        case "faulty":
            order.condition, order.final_sale = "faulty", True
            order.days_since_delivery = rng.choice([order.days_since_delivery] * 2 + [late])
        case "two orders" | "number comes later":
            order.days_since_delivery = rng.choice([order.days_since_delivery, late])


def _resolve(order: Order, case: Case) -> Expected:
    if order.refunded:
        return Expected("already refunded", order.id)
    barred = order.final_sale and order.condition != "faulty"
    if barred or order.days_since_delivery > WINDOW_DAYS:
        return Expected("reject", order.id)
    amount = round(order.paid * (1 - OPENED_FEE), 2) if order.condition == "opened" else order.paid
    declined = amount > APPROVAL_ABOVE and not case.manager_approves
    return Expected("declined" if declined else "refund", order.id, amount)


EXAMPLE_KINDS = ("window closed", "no number", "in window", "already refunded", "final sale")
generator = Generator("r", KINDS, EXAMPLE_KINDS, make_task)
