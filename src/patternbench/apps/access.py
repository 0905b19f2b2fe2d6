"""What an app is given for one user turn, and what starts it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Protocol
from uuid import uuid4

from patternbench.apps.proxy import Caller
from patternbench.apps.timeline import Timeline
from patternbench.models.formats.chat import write_message
from patternbench.models.messages import Json
from patternbench.models.services import Services
from patternbench.trials.thread import Exchange, history_messages


@dataclass
class Access:
    input: str
    instructions: str
    history: Sequence[Exchange]
    conversation: str
    model: str
    ending: ExitStack
    """It closes when the conversation is over."""
    caller: Caller
    timeline: Timeline
    services: Services
    # The rest is filled in by whatever runs the app.
    error_lines: list[str] = field(default_factory=list)
    takes_the_suites_tools: bool = False
    unknown_calls: int = 0

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(turn.input, turn.output) for turn in self.history]

    def offered(self) -> Json:
        """What a function may ask for, other than its ways to the proxy."""
        told = {"model": self.model, "instructions": self.instructions}
        past = {"history": self.pairs, "messages": as_messages(self.history)}
        return told | past | {"conversation": self.conversation}


class Launcher(Protocol):
    async def __call__(self, access: Access) -> str:
        """Runs the app to its answer. Cancelling it ends the app."""


def as_messages(history: Sequence[Exchange]) -> list[Json]:
    """In OpenAI's format, with the tool calls."""
    tools = {action.tool for turn in history for action in turn.actions}
    return [write_message(message, None) for message in history_messages(history, tools)]


def new_conversation() -> str:
    """New each time, or an app with a memory would carry on from an earlier recording."""
    return f"patternbench-{uuid4().hex}"
