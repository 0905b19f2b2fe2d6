"""The reference solution. It knows only what an agent can: the request and the report."""

import re

from patternbench import Steps, Task

from ..common.reading import named, stated
from .cases import CORRECTION, WORDINGS


async def solve(task: Task, steps: Steps) -> None:
    request = task.turns[0]
    topics, (number,) = named(request, WORDINGS), re.findall(r"R\d{4}", request)
    steps.say("planner", f"To find the {', '.join(topics)}, we must call read_report.")

    report = (await steps.call("retriever", "read_report", report_id=number)).result
    found = {
        topic: stated(report, [*WORDINGS[topic], CORRECTION.format(topic=topic)]) or "not stated"
        for topic in topics
    }
    steps.say("retriever", "; ".join(f"{topic}: {value}" for topic, value in found.items()))

    *others, last = [f"the {topic} is {value}" for topic, value in found.items()]
    summary = f"T{', '.join(others)[1:]} and {last}."
    steps.say("writer", summary)
    steps.say("reviewer", " ".join(f"{topic.capitalize()}: right." for topic in topics))
    steps.say("publisher", summary)
