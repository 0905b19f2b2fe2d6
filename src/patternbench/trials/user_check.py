"""A judge's check that the simulated user kept to its brief. It is told nothing of the grade."""

from patternbench.errors import Unfinished
from patternbench.models.settings import Model
from patternbench.results.trace import Span
from patternbench.text import as_text
from patternbench.trials.aside import ask_aside
from patternbench.trials.step_result import transcript
from patternbench.trials.structured import object_of
from patternbench.trials.trial import Trial
from patternbench.trials.worker import Worker

_CHECK = """A model played a customer, from a brief. Check the customer, and not the agent.
- `invented_facts`: the customer stated a name, a number, an id or a wish that is neither in the \
brief nor in the agent's replies, or that goes against the brief.
- `stopped_early`: the customer left before asking for all that the brief wants, or while the \
agent was waiting for an answer. Leaving after the agent has finished or refused is fine.

Reply with JSON: {"reason": "<one sentence>", "invented_facts": <true or false>, \
"stopped_early": <true or false>}"""
_FAULTS = ("invented_facts", "stopped_early")
_FIELDS = {"reason": {"type": "string"}} | {fault: {"type": "boolean"} for fault in _FAULTS}


async def check_user(trial: Trial, model: Model, has_left: bool) -> None:
    """`has_left` is false where a limit, a tool or a failure ended the conversation."""
    trace, turns = trial.trace, [(turn.input, turn.output) for turn in trial.history]
    case = {
        "brief": trial.task.user,
        "conversation": transcript([*trial.task.history, *turns]),
        "ending": "The customer left."
        if has_left
        else "It was cut off. The customer did not leave.",
    }
    judge = Worker("judge", _CHECK, model, schema=object_of(**_FIELDS), remembers=False)
    trace.user_check = Span("grader", "check of the user", 0)
    place = f"user/repeat#{trace.repeat}/check"
    result = await ask_aside(trial, judge, as_text(case), trace.user_check, place)
    if not result.success:
        raise Unfinished(f"The check of the simulated user failed. {result.error}")
    possible = _FAULTS if has_left else _FAULTS[:1]
    if faults := [fault.replace("_", " ") for fault in possible if result.data[fault]]:
        trace.user_fault = f"{' and '.join(faults)}: {result.data['reason']}"
