"""The seeded generator of support tickets."""

import random
from dataclasses import dataclass

from patternbench import Task

from ..common.generating import EXAMPLE, Generator
from .articles import ARTICLES, Article
from .helpdesk import Filing, Helpdesk

KINDS = {
    "plain": (30, "easy"),
    "vip": (20, "easy"),
    "urgency implied": (15, "medium"),
    "approved": (10, "medium"),
    "declined": (8, "hard"),
    "chinese": (17, "hard"),
}
URGENCY: dict[str, dict[str, tuple[str, ...]]] = {
    "stated": {
        "high": ("This is urgent.", "Please treat this as urgent!", "I need this fixed today."),
        "low": ("No rush.", "It is not urgent.", "Any time this month is fine."),
    },
    "implied": {
        "high": ("All our work has stopped because of it.", "My deadline is in an hour."),
        "low": ("I am on holiday until next month anyway.", "I just noticed it in passing."),
    },
    "chinese": {
        "high": ("很紧急，请马上处理。", "今天必须解决。"),
        "low": ("不着急。", "有空再处理就行。"),
    },
}


@dataclass(frozen=True)
class Expected:
    filing: Filing
    article: Article
    declined: bool


def make_task(id: str, kind: str, rng: random.Random) -> Task:
    article = rng.choice(
        [a for a in ARTICLES if a.needs_approval == (kind in ("approved", "declined"))]
    )
    *english, chinese = article.examples if id.startswith(EXAMPLE) else article.problems
    problem = chinese if kind == "chinese" else rng.choice(english)
    urgency = rng.choice(["high", "low"])
    cues = URGENCY[{"chinese": "chinese", "urgency implied": "implied"}.get(kind, "stated")]
    vip = kind == "vip" or (kind != "plain" and rng.random() < 0.3)
    desk = Helpdesk(f"C{rng.randrange(1000, 10_000)}", vip, manager_approves=kind != "declined")
    ticket = f"From {desk.customer_id}: {problem} {rng.choice(cues[urgency])}"

    filing = Filing(article.category, urgency, "vip" if vip else "general")
    nodes = {
        "classify": {"customer_id": desk.customer_id, "category": article.category},
        "rate": {"urgency": urgency},
        "route": {"queue": filing.queue},
        "search": {"article": article.id},
    }
    expected = Expected(filing, article, kind == "declined")
    return Task(id, ticket, expected, (kind, KINDS[kind][1]), desk, nodes)


generator = Generator("t", KINDS, ("declined", "vip", "chinese", "approved", "plain"), make_task)
