"""One page for each supplier, and the tool that reads it."""

import random
from dataclasses import dataclass

from patternbench import ToolError, tool

NAMES = (  # noqa: SIM905
    "Alder Birch Cedar Maple Rowan Willow Aspen Hazel Laurel Juniper Poplar Spruce Walnut Linden "
    "Cypress Olive"
).split()
EXAMPLE_NAMES = ("Falcon", "Heron", "Robin", "Swift", "Crane", "Raven", "Finch", "Swan")
CITIES = (  # noqa: SIM905
    "Oslo Lima Rome Cairo Dublin Porto Seoul Osaka Lyon Turin Quito Perth Denver Leeds Munich "
    "Prague Vienna Boston Madrid Geneva"
).split()
WORDINGS = {
    "city": ("The company is based in {}.", "Its head office is in {}."),
    "founding year": ("It was founded in {}.", "The firm opened its doors in {}."),
    "staff": ("It employs {} people.", "The company has a staff of {}."),
    "certificate": ("Its safety certificate is {}.", "We found its safety certificate to be {}."),
}
_ASIDES = (
    "Most of its sales are to small shops.",
    "Orders are taken by phone and by email.",
    "Its catalogue is revised every spring.",
    "Buyers praise its careful packing.",
    "Prices have been steady for some time.",
    "Samples are sent free on request.",
    "Deliveries slow down in the winter.",
)


@dataclass(frozen=True)
class Supplier:
    name: str
    facts: dict[str, str]
    page: str


def make_supplier(name: str, facts: dict[str, str], rng: random.Random) -> Supplier:
    sentences = [rng.choice(WORDINGS[topic]).format(value) for topic, value in facts.items()]
    sentences += [
        *rng.sample(_ASIDES, 3),
        f"We first bought from it in {rng.randrange(2015, 2026)}.",
    ]
    rng.shuffle(sentences)
    return Supplier(name, facts, " ".join([f"{name} is one of our suppliers.", *sentences]))


@tool("read", seconds=0.5)
async def read_page(world: list[Supplier], supplier: str) -> str:
    """Read the page about one supplier."""
    for one in world:
        if one.name.lower() == supplier.strip().lower():
            return one.page
    raise ToolError(f"There is no page about {supplier}.")
