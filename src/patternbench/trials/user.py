"""Who speaks to the agents: it gives a trial its next turn, or ends it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from patternbench.trials.thread import Exchange


@dataclass(frozen=True, slots=True)
class Turn:
    input: str
    is_known_to_be_last: bool = False


class User(Protocol):
    async def next_turn(self, history: Sequence[Exchange]) -> Turn | None: ...


@dataclass(frozen=True, slots=True)
class ScriptedUser:
    """Says a task's turns in order, whatever the replies."""

    script: Sequence[str]

    async def next_turn(self, history: Sequence[Exchange]) -> Turn | None:
        to_say = self.script[len(history) :]
        return Turn(to_say[0], is_known_to_be_last=len(to_say) == 1) if to_say else None
