"""Conversations about stock, with corrections, references back, small talk and timeouts."""

from patternbench import Role, Suite

from ..common.reading import numbers
from .cases import generator
from .grader import grade
from .reference import solve
from .warehouse import STORES, call_person, get_stock

SETTING = f"""You tell a shop's staff what is in stock. The stores: {", ".join(STORES)}. An item \
or a store that a message leaves out is the one from earlier in the same conversation."""
RECEPTION = """Work out what the latest message is: a question about stock, small talk, a card \
number, or another request. Only if you cannot tell, call call_person."""
STOCKKEEPING = """For a question about stock, call get_stock and give the count. If no store was \
named, ask which. If the lookup times out, say so. Answer small talk briefly. Say that you can \
only help with stock if asked for anything else. If a message has a card number, say never to \
send card details."""

suite = Suite(
    description="Conversations about stock, with corrections, small talk and timeouts.",
    tasks=generator.tasks(300),
    examples=generator.examples(),
    instructions=SETTING,
    roles=[
        Role("receptionist", "Work out what the user wants.", RECEPTION, [call_person]),
        Role("stockkeeper", "Look up any stock and write the reply.", STOCKKEEPING, [get_stock]),
    ],
    answer_format="Reply in one short sentence. Never guess a count.",
    answer_key=lambda reply: frozenset(numbers(reply)),
    world=lambda task: task.data,
    human_wait_s=300,
    grader=grade,
    reference=solve,
)
