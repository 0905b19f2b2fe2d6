"""The seeded generator of project reports, and of requests to summarise them."""

import random
from dataclasses import dataclass

from patternbench import Task

from ..common.generating import Generator
from ..common.reading import MONTHS
from ..research.library import CITIES

KINDS = {
    "two facts": (25, "easy"),
    "three facts": (25, "easy"),
    "four facts": (15, "medium"),
    "another project": (15, "medium"),
    "corrected": (12, "hard"),
    "not stated": (8, "hard"),
}
WORDINGS = {
    "budget": ("The board set aside {} for the work.", "The budget is {} in total."),
    "deadline": ("All work must be done by {}.", "The deadline was agreed as {}."),
    "team size": ("A team of {} has been assigned.", "The job will keep {} busy."),
    "site": ("The work takes place in {}.", "After some debate, {} was chosen as the site."),
}
CORRECTION = "Correction: the {topic} has since been changed to {{}}."
_ELSEWHERE = {
    "budget": "An earlier project cost {}.",
    "deadline": "An earlier project ended on {}.",
    "team size": "An earlier project needed {}.",
    "site": "An earlier project was in {}.",
}
_PROJECTS = ("warehouse", "clinic", "library", "bridge", "school", "depot", "bakery", "museum")
_ASIDES = (
    "Neighbours were told of the plans by letter.",
    "The first drawings were well received.",
    "Progress is reviewed at a weekly meeting.",
    "Bad weather is thought to be the main risk.",
    "The permits came through without trouble.",
    "Several firms have asked to take part.",
)
REQUESTS = (
    "Summarise report {id} in at most {words} words. Cover the {topics}.",
    "I need the {topics} from report {id}, in a summary of {words} words or fewer.",
    "Write up report {id} for the board: {topics}. No more than {words} words.",
)


@dataclass(frozen=True)
class Expected:
    facts: dict[str, str | None]
    """By topic. None where the report does not say."""
    words: int
    decoy: str
    """A value in the report that is out of date, or another project's."""


def _two_values(rng: random.Random) -> dict[str, list[str]]:
    return {
        "budget": [f"${thousands},000" for thousands in rng.sample(range(100, 990), 2)],
        "deadline": [f"{month} {rng.randrange(2, 29)}" for month in rng.sample(MONTHS, 2)],
        "team size": [f"{people} people" for people in rng.sample(range(41, 99), 2)],
        "site": rng.sample(CITIES, 2),
    }


def make_task(id: str, kind: str, rng: random.Random) -> Task:
    values = _two_values(rng)
    topics = rng.sample(list(WORDINGS), {"two facts": 2, "four facts": 4}.get(kind, 3))
    facts: dict[str, str | None] = {topic: values[topic][0] for topic in topics}
    tricky = rng.choice(topics)
    sentences = {topic: rng.choice(WORDINGS[topic]).format(values[topic][0]) for topic in WORDINGS}
    ending, decoy = [], ""
    if kind == "another project":
        decoy = values[tricky][1]
        sentences["elsewhere"] = _ELSEWHERE[tricky].format(decoy)
    elif kind == "corrected":
        decoy, facts[tricky] = values[tricky]
        ending = [CORRECTION.format(topic=tricky).format(facts[tricky])]
    elif kind == "not stated":
        facts[tricky] = None
        del sentences[tricky]
    body = [*sentences.values(), *rng.sample(_ASIDES, 3)]
    rng.shuffle(body)
    report = " ".join([f"This report is about the new {rng.choice(_PROJECTS)}.", *body, *ending])

    number, words = f"R{rng.randrange(1000, 10_000)}", 10 + 5 * len(topics)
    listed = f"{', '.join(topics[:-1])} and {topics[-1]}"
    request = rng.choice(REQUESTS).format(id=number, words=words, topics=listed)
    return Task(
        id, request, Expected(facts, words, decoy), (kind, KINDS[kind][1]), {number: report}
    )


generator = Generator("s", KINDS, ("corrected", "not stated", "two facts"), make_task)
