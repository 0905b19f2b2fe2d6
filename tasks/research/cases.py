"""The seeded generator of questions that need one fact from each of several pages."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from patternbench import Task

from ..common.generating import EXAMPLE, Generator
from .library import CITIES, EXAMPLE_NAMES, NAMES, Supplier, make_supplier

SIZES = (2, 4, 8)
KINDS = {
    "cities": (30, "easy"),
    "years": (25, "easy"),
    "certified": (20, "medium"),
    "largest": (15, "hard"),
    "total": (10, "hard"),
}
# For each kind, the fact that it needs from every page, and its wordings.
QUESTIONS = {
    "cities": ("city", ("In which city is each of these based: {}?", "Give the city of {}.")),
    "years": (
        "founding year",
        ("When was each of these founded: {}?", "Give the founding year of {}."),
    ),
    "certified": ("certificate", ("Which of {} have a valid safety certificate?",)),
    "largest": ("staff", ("Which of {} has the most staff, and how many?",)),
    "total": ("staff", ("How many people do {} employ in all?",)),
}


@dataclass(frozen=True)
class Expected:
    kind: str
    names: list[str]
    values: list[str]


def answer_to(kind: str, found: dict[str, str]) -> Expected:
    """From the fact that each supplier's page gives."""
    match kind:
        case "certified":
            return Expected(kind, [name for name in found if found[name] == "valid"], [])
        case "largest":
            name = max(found, key=lambda name: int(found[name]))
            return Expected(kind, [name], [found[name]])
        case "total":
            return Expected(kind, [], [str(sum(map(int, found.values())))])
    return Expected(kind, list(found), list(found.values()))


def usual_size(id: str) -> int:
    number = int("".join(filter(str.isdigit, id)))
    return 2 + number % 2 if id.startswith(EXAMPLE) else SIZES[number % len(SIZES)]


def make_task(id: str, kind: str, rng: random.Random, size: int | None = None) -> Task:
    """The same suppliers are drawn at any size, so the points of a sweep differ only in that."""
    names = EXAMPLE_NAMES if id.startswith(EXAMPLE) else NAMES
    suppliers = _suppliers(names, size or usual_size(id), random.Random(rng.random()))
    topic, wordings = QUESTIONS[kind]
    *others, last = [supplier.name for supplier in suppliers]
    question = rng.choice(wordings).format(f"{', '.join(others)} and {last}")
    expected = answer_to(kind, {supplier.name: supplier.facts[topic] for supplier in suppliers})
    return Task(
        id, question, expected, (f"{len(suppliers)} documents", kind, KINDS[kind][1]), suppliers
    )


def _suppliers(names: Sequence[str], size: int, rng: random.Random) -> list[Supplier]:
    count = len(names)
    # The first two differ, so that no question about certificates has all or none for its answer.
    certificates = rng.sample(["valid", "expired"], 2) + rng.choices(
        ["valid", "expired"], k=count - 2
    )
    columns = {
        "city": rng.sample(CITIES, count),
        "founding year": [str(year) for year in rng.sample(range(1950, 2010), count)],
        "staff": [str(staff) for staff in rng.sample(range(20, 400, 5), count)],
        "certificate": certificates,
    }
    return [
        make_supplier(name, {topic: values[index] for topic, values in columns.items()}, rng)
        for index, name in enumerate(rng.sample(names, count)[:size])
    ]


def generator_of(size: int | None) -> Generator:
    if size is not None and not 2 <= size <= len(NAMES):
        raise ValueError(f"there can be 2 to {len(NAMES)}")
    return Generator(
        "q",
        KINDS,
        ("certified", "largest", "cities", "total", "years"),
        partial(make_task, size=size),
    )


generator = generator_of(None)
