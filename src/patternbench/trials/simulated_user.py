"""A model that plays the person of a task's `user`. It sees only what a customer would."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from patternbench.errors import Failure, Unfinished
from patternbench.models.messages import Message, Request
from patternbench.models.settings import Model
from patternbench.results.trace import Span
from patternbench.suites.courtesy import has_thanks
from patternbench.trials.aside import ask_aside
from patternbench.trials.context import Context
from patternbench.trials.step_result import StepResult
from patternbench.trials.thread import Exchange
from patternbench.trials.trial import Trial
from patternbench.trials.user import Turn

STOP = "###STOP###"
_STOP = re.compile(r"#+ ?stop\b(?!-\w) ?#*|^\W*STOP\W*$", re.I)
_THAT_IS_ALL = re.compile(r"^\W*no\b|\b(that\W?s|is|be) (all|it|everything)\b|\bnothing\b", re.I)
_GREETING = "Hello. How can I help you?"
_PART = """You play a customer who is writing to a company's agent. This is your situation:

{brief}

- Write only the customer's next message, in a sentence or two of your own words.
- Say what you want, and ask for nothing else. Give other details when the agent asks for them.
- Use only facts from your situation. If you are asked for anything else, say that you do not know.
- If the agent asks you a question, answer it. Never do the agent's work.
- When the agent has done all that you came for, or clearly will not, write only {stop}"""
REMINDER = f"""(If the agent has now given you all that you came for, write only {STOP}. \
If not, write the customer's next message.)"""
"""Without it, a small model repeats its request until the limit of turns."""


@dataclass(frozen=True)
class SimulatedUser:
    trial: Trial
    model: Model

    async def next_turn(self, history: Sequence[Exchange]) -> Turn | None:
        task, trace, number = self.trial.task, self.trial.trace, len(history)
        trace.user = trace.user or Span("user", "simulated user", 0, input=task.user)
        if number < len(task.turns):
            return Turn(task.turns[number])
        said = [*task.history, *((turn.input, turn.output) for turn in history)]
        speaker = _Speaker(self.model, task.user, said, must_speak=not history)
        # With no design in its place, all designs get the same words until their replies differ.
        place = f"user/repeat#{trace.repeat}/turn#{number + 1}"
        heard = said[-1][1] if said else _GREETING
        result = await ask_aside(self.trial, speaker, heard, trace.user, place)
        if not result.success:
            raise Unfinished(
                f"The simulated user, {self.model.name}, failed on task {task.id}. {result.error}"
            )
        message = _STOP.sub("", result.output).strip()
        if history and _STOP.search(result.output) and not _answers(message, heard):
            return None
        trace.reached_turn_limit = number >= self.trial.limits.turns
        return None if trace.reached_turn_limit else Turn(message)


def _answers(message: str, heard: str) -> bool:
    """Models often add the stop to "Yes, go ahead". With no thanks in it, that is no goodbye."""
    is_done = not message or has_thanks(message) or _THAT_IS_ALL.search(message)
    return "?" in heard and not is_done


@dataclass(frozen=True)
class _Speaker:
    model: Model
    brief: str
    said: Sequence[tuple[str, str]]
    must_speak: bool
    name: str = "customer"

    async def execute(self, input: str, ctx: Context) -> StepResult:
        messages = [Message("system", _PART.format(brief=self.brief, stop=STOP))]
        messages.append(Message("user", _GREETING))
        for own, reply in self.said:  # The model is the customer, so the roles are swapped.
            messages += [Message("assistant", own), Message("user", reply)]
        if not self.must_speak:
            messages[-1] = Message("user", f"{input}\n\n{REMINDER}")
        text = (await ctx.call_model(self.model, Request(messages), lambda _: False)).text
        if not text:
            raise Failure("no_answer", "It said nothing.")
        if self.must_speak and not _STOP.sub("", text).strip():
            raise Failure("no_answer", "It left before its first message.")
        return StepResult(text)
