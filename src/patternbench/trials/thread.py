"""The messages of one agent's work on one input, and of exchanges that came before it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, repeat

from patternbench.models.messages import Message, Reply, ToolCall
from patternbench.suites.logged_turns import NOT_IN_THE_LOG
from patternbench.suites.suite import Action, Suite
from patternbench.suites.task import LoggedCall, Task
from patternbench.text import as_text
from patternbench.trials.step_result import action_line, briefing


@dataclass(frozen=True)
class Exchange:
    """A finished turn: an earlier one of the conversation, or a worked example."""

    input: str
    actions: Sequence[Action]
    output: str


def given_history(task: Task, suite: Suite) -> list[Exchange]:
    """The earlier turns that a task comes with."""

    def action(call: LoggedCall) -> Action:
        writes = call.name in suite.tools and suite.tools[call.name].writes
        result = NOT_IN_THE_LOG if call.result is None else call.result
        return Action(call.name, dict(call.arguments), result, writes=writes, reasoning=call.said)

    calls = chain(task.history_calls, repeat(()))
    return [
        Exchange(said, list(map(action, made)), reply)
        for (said, reply), made in zip(task.history, calls, strict=False)
    ]


def _call_id(prefix: str, number: int) -> str:
    return f"{prefix}{number:05d}"  # Mistral takes exactly nine letters and digits.


def example_messages(examples: Iterable[Exchange]) -> list[Message]:
    return [replace(message, example=True) for message in _messages(examples, "demo")]


def history_messages(history: Iterable[Exchange], tools: Collection[str]) -> list[Message]:
    """Every agent learns the same. Calls to tools that it lacks are told in words."""
    exchanges = []
    for turn in history:
        told = [("log", action_line(a)) for a in turn.actions if a.tool not in tools]
        own = [action for action in turn.actions if action.tool in tools]
        exchanges.append(Exchange(briefing(turn.input, told), own, turn.output))
    return _messages(exchanges, "past")


def _messages(exchanges: Iterable[Exchange], id_prefix: str) -> list[Message]:
    messages, numbers = [], count()
    for exchange in exchanges:
        messages.append(Message("user", exchange.input))
        for batch in _batches(exchange.actions):
            calls = tuple(
                ToolCall(_call_id(id_prefix, next(numbers)), action.tool, as_text(action.arguments))
                for action in batch
            )
            messages.append(Message("assistant", batch[0].reasoning, calls))
            for call, action in zip(calls, batch, strict=True):
                messages.append(Message("tool", action.result, call_id=call.id))
        messages.append(Message("assistant", exchange.output))
    return messages


def _batches(actions: Iterable[Action]) -> list[list[Action]]:
    batches: list[list[Action]] = []
    for action in actions:
        if action.alongside and batches:
            batches[-1].append(action)
        else:
            batches.append([action])
    return batches


class Thread:
    """Kept by a pattern that answers an agent's signals, or passes its work to another."""

    def __init__(self, input: str) -> None:
        self.input = input
        self.messages = [Message("user", input)]
        self.signals: list[ToolCall] = []
        """What the agent asked of the pattern in its last turn. Each needs an `answer`."""
        self._ids: set[str] = set()

    def add_calls(self, reply: Reply) -> list[ToolCall]:
        calls = []
        for call in reply.calls:
            if not call.id.strip() or call.id in self._ids:
                call = replace(call, id=_call_id("call", len(self._ids)))
            self._ids.add(call.id)
            calls.append(call)
        self.messages.append(Message("assistant", reply.text, tuple(calls), echo=reply.echo))
        return calls

    def follow_up(self, reply: str, message: str) -> None:
        """Goes on after the agent's `reply`, with another message to it."""
        self.messages += [Message("assistant", reply), Message("user", message)]

    def answer(self, call: ToolCall, result: str) -> None:
        self.messages.append(Message("tool", result, call_id=call.id))
