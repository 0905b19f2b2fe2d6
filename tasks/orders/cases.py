"""The seeded generator of questions about late orders."""

import random
from typing import get_args

from patternbench import Task

from ..common.generating import Generator
from ..common.shop import GREETINGS, ITEMS
from .store import CARRIERS, HOLDS, Cause, Order, Store

KINDS = {
    "shipped": (16, "easy"),
    "stock": (16, "easy"),
    "account": (14, "easy"),
    "cancelled": (8, "easy"),
    "no number": (6, "easy"),
    "missing order": (10, "medium"),
    "long number": (12, "medium"),
    "no cause given": (10, "hard"),
    "two orders": (8, "hard"),
}
QUESTIONS = (
    "Why hasn't order {} shipped?",
    "Where is my order {}?",
    "I'm still waiting for order #{}. What is going on?",
    "Any news on order {}? It seems to be taking a long time.",
    "order {} - still nothing here. why?",
    "Can you tell me what is holding up order no. {}?",
    "When will I get order {}? I need it soon.",
    "It has been ages, and order {} has not come.",
)
WITHOUT_NUMBER = (
    "Why hasn't my {} shipped?",
    "I'm still waiting for the {} that I ordered.",
    "Where is my {}? I can't find the confirmation email.",
)
ARRIVED = "Order {} came, thank you."


def make_task(id: str, kind: str, rng: random.Random) -> Task:
    numbers = rng.sample(range(10_000, 100_000), 3)
    if kind == "long number":  # Odd, so that a float cannot hold it.
        numbers[0] = rng.randrange(2**53, 10 ** rng.choice([16, 18, 20])) | 1
    causes = ("stock", "account") if kind == "no cause given" else get_args(Cause)
    cause = next((one for one in causes if one == kind), rng.choice(causes))
    item, other_item = rng.sample(ITEMS, 2)
    customer, other_customer = (f"C{number}" for number in rng.sample(range(100, 1000), 2))
    carrier, other_carrier = rng.sample(CARRIERS, 2)
    date = f"{rng.choice(['April', 'May', 'June'])} {rng.randrange(2, 29)}"
    hold = rng.choice(list(HOLDS))
    order = Order(str(numbers[0]), item, customer, cause, carrier, date, hold)
    order.explained = kind != "no cause given"
    other = Order(
        str(numbers[1]), other_item, other_customer, "shipped", other_carrier, "March 1", ""
    )

    asked = {"no number": "", "missing order": str(numbers[2])}.get(kind, order.id)
    question = rng.choice(QUESTIONS if asked else WITHOUT_NUMBER).format(asked or item)
    if kind == "two orders":
        question = " ".join(rng.sample([question, ARRIVED.format(other.id)], 2))
    return Task(
        id,
        rng.choice(GREETINGS) + question,
        order if asked == order.id else None,
        (kind, KINDS[kind][1]),
        Store({one.id: one for one in (order, other)}),
        {"parse": {"order_id": asked}},
    )


EXAMPLE_KINDS = ("account", "no number", "shipped", "missing order", "stock")
generator = Generator("o", KINDS, EXAMPLE_KINDS, make_task)
