"""The reference solution. It knows only what an agent can: the ticket and the tools' results."""

import json
import re

from patternbench import Steps, Task

from .articles import best_match
from .cases import URGENCY

HELD = "A colleague will look into this and write to you."


async def solve(task: Task, steps: Steps) -> None:
    ticket = task.turns[0]
    ((customer_id, problem),) = re.findall(r"From (C\d+): (.*?[.?。？])", ticket)
    customer = await steps.call("triager", "get_customer", customer_id=customer_id)
    topic = best_match(problem)
    assert topic
    is_urgent = any(cue in ticket for cues in URGENCY.values() for cue in cues["high"])
    filing = {
        "category": topic.category,
        "urgency": "high" if is_urgent else "low",
        "queue": "vip" if json.loads(customer.result)["tier"] == "vip" else "general",
    }
    await steps.call("triager", "file_ticket", **filing)
    steps.say("triager", f"Filed as {', '.join(filing.values())}.")

    found = json.loads((await steps.call("writer", "search_articles", query=problem)).result)
    reply = f"{found['answer']} ({found['article']})"
    if "approval" in found:
        approval = await steps.call("writer", "request_approval", article=found["article"])
        reply = reply if approval.approved else HELD
    steps.say("writer", reply)
