"""Writing briefs from logged conversations: a run of one agent, with a run's cap and cassettes."""

from collections.abc import Collection, Mapping
from typing import Any

from patternbench.api.background import Driver
from patternbench.api.result import results_of
from patternbench.api.running import Job
from patternbench.errors import InputError, ReplayMiss, Unfinished
from patternbench.files import digest
from patternbench.results.columns import cells
from patternbench.suites.suite import Role, Suite
from patternbench.suites.task import Task
from patternbench.trials.context import Agent
from patternbench.trials.team import Team

_WRITE = """You get a conversation between a customer and a company's agent. Write a brief for an \
actor who will play that customer from the start, with another agent.
- Address the actor as "you". Say all that the customer wanted, and any change of mind.
- Give every name, id, number and date that the customer gave, exactly, and each choice they made.
- Leave out what only the agent knew or did, and how it ended.
Reply with the brief alone, in plain sentences."""


def write_briefs(
    flags: Mapping[str, Any], drive: Driver, transcripts: Collection[str]
) -> dict[str, str]:
    if not flags.get("model"):
        raise InputError("Name the model that writes the briefs with --model.")
    by_id = {digest(text): text for text in sorted(transcripts)}
    suite = Suite(
        tasks=[Task(id, text) for id, text in by_id.items()],
        roles=[Role("writer", "Writes a brief.", _WRITE)],
        grader=lambda attempt: True,
    )

    def writer(team: Team) -> Agent:
        return team.worker("writer", _WRITE)

    once = {"repeats": 1, "limit": len(by_id), "until_decided": False, "baseline": "writer"}
    try:
        job = Job(suite, {**flags, **once, "name": "briefs", "patterns": {"writer": writer}})
        trials = results_of(job.run(drive)).trials
    except ReplayMiss:
        raise InputError("Writing briefs calls a model. Add --record.") from None
    except Unfinished as stopped:
        raise Unfinished(str(stopped)) from None  # Its result is no report of anything.
    return {by_id[id]: brief for id, brief in cells(trials, "task", "answer")}
