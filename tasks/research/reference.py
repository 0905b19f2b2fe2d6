"""The reference solution. It knows only what an agent can: the question and the pages."""

from patternbench import Steps, Task

from ..common.reading import named, stated
from .cases import QUESTIONS, answer_to
from .library import EXAMPLE_NAMES, NAMES, WORDINGS


async def solve(task: Task, steps: Steps) -> None:
    question = task.turns[0]
    kind = next(kind for kind, (_, wordings) in QUESTIONS.items() if stated(question, wordings))
    topic, found = QUESTIONS[kind][0], {}
    for name in named(question, [*NAMES, *EXAMPLE_NAMES]):
        page = await steps.call("reader", "read_page", supplier=name)
        found[name] = stated(page.result, WORDINGS[topic]) or ""
        steps.say("reader", f"{name}: {found[name]}", part=f"Find the {topic} of {name}.")
    answer = answer_to(kind, found)
    pairs = [f"{name}: {value}" for name, value in zip(answer.names, answer.values, strict=False)]
    steps.say("analyst", f"Answer: {', '.join(pairs or answer.names or answer.values)}")
