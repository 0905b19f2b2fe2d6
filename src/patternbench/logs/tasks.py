"""The points of a conversation that become tasks, and what is expected at each."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from patternbench.graders.answers.conversations import answer_turn
from patternbench.logs.look_ups import needed_look_ups
from patternbench.logs.messages import MEDIA
from patternbench.logs.records import Conversation
from patternbench.logs.tools import is_an_ending, is_scratch
from patternbench.models.formats.chat import write_message
from patternbench.models.messages import Json
from patternbench.suites.logged_turns import OPENING, LoggedTurn, turns_of
from patternbench.suites.seen_tools import is_error_result
from patternbench.suites.task import MAX_TASK_CHARACTERS, LoggedCall
from patternbench.text import as_text
from patternbench.trials.step_result import transcript

_A_QUERY = re.compile(r"q|(search_?)?(query|queries|question|keywords?|terms?)|search|sql", re.I)


@dataclass(frozen=True)
class Point:
    suffix: str
    """What its id has after the conversation's."""
    row: Json
    reply: str
    calls: int


def instructions_of(conversation: Conversation) -> str:
    told = (one.content for one in conversation.messages if one.role == "system")
    return "\n\n".join(dict.fromkeys(told))


def points_of(
    conversation: Conversation, writes: Collection[str] | None, skipped: Counter[str]
) -> Iterator[Point]:
    """`writes` is None for a log with no tool calls, in which the reply is what is expected."""
    messages = [one for one in conversation.messages if one.role != "system"]
    turns, told = turns_of(messages), instructions_of(conversation)
    for index, turn in enumerate(turns):
        if turn.input == OPENING and not turn.calls and len(turns) > 1:
            continue  # A greeting is kept as history, so nothing is lost.
        earlier = messages[: turn.start]
        known = "\n".join([told, *(one.content for one in earlier), turn.input])
        if reason := _unfit(turn, known, writes):
            skipped[f"turns {reason}"] += 1
            continue
        row: Json = {"input": turn.input}
        if writes is None:
            row["expected"] = _reply(turn)
        else:
            known = "\n".join(
                [known, *(call.result or "" for call in turn.calls if call.name not in writes)]
            ).lower()
            row |= _of_tools(
                _expected(turn, writes), _answerable(turns, index, writes), writes, known
            )
        row["history"] = [write_message(one, None) for one in earlier]
        yield Point(f"-turn{index + 1}", row, _reply(turn), len(turn.calls))


def whole_conversation(
    conversation: Conversation, writes: Collection[str] | None, skipped: Counter[str]
) -> Iterator[Point]:
    """As one task. Its `user` is the transcript, from which a brief is still to be written."""
    turns = turns_of([one for one in conversation.messages if one.role != "system"])
    answered = [turn for turn in turns if turn.is_answered and turn.input != OPENING]
    calls = [call for turn in turns for call in turn.calls]
    heard = [one.content for one in conversation.messages if one.role != "tool"]
    known = "\n".join(
        [*heard, *(call.result or "" for call in calls if call.name not in (writes or ()))]
    )
    wanted = [call for turn in answered for call in _expected(turn, writes or ())]
    wanted = [call for call in wanted if call.name in (writes or ())] or wanted[:1]
    if MEDIA in known or len(known) > MAX_TASK_CHARACTERS // 2:
        skipped["conversations that are too long, or have an image, a sound or a file"] += 1
    elif not answered or (writes is not None and not wanted):
        skipped["conversations in which the agent only talked, or found nothing"] += 1
    else:
        said = [(turn.input, _reply(turn)) for turn in answered]
        reply = said[answer_turn(said, None)][1]
        row: Json = {"input": answered[0].input, "user": transcript(said), "history": []}
        if writes is None:
            row["expected"] = reply
        else:
            row |= _of_tools(wanted, calls, writes, known.lower())
        yield Point("", row, reply, max(len(turn.calls) for turn in turns))


def _of_tools(
    wanted: Sequence[LoggedCall],
    answerable: Sequence[LoggedCall],
    writes: Collection[str],
    known: str,
) -> Json:
    return {
        "expected_tools": [_as_expected(call, known) for call in wanted],
        "tags": ["write" if wanted[0].name in writes else "lookup"],
        "tool_results": [
            (_as_expected(call, known) if call.name in writes else _as_made(call))
            | {"result": call.result}
            for call in answerable
            if call.result is not None
        ],
    }


def _unfit(turn: LoggedTurn, known: str, writes: Collection[str] | None) -> str:
    if turn.input == OPENING:
        return "with no message from the user"
    if not turn.is_answered:
        return "that end a conversation with no reply, such as a goodbye"
    if MEDIA in known:
        return "with or after an image, a sound or a file"
    if len(known) > MAX_TASK_CHARACTERS // 2:
        return "that are too long"
    if writes is None:
        return ""
    last_tries = {call.name: call for call in turn.calls if call.name in writes}
    if any(map(_has_failed, last_tries.values())):
        return "whose write failed"
    return "" if _expected(turn, writes) else "in which the agent only talked, or found nothing"


def _reply(turn: LoggedTurn) -> str:
    """Some agents give their answer through a tool."""
    if turn.reply or not turn.calls or not is_an_ending(turn.calls[-1].name):
        return turn.reply
    values = list((arguments := turn.calls[-1].arguments).values())
    return as_text(values[0] if len(values) == 1 else arguments)


def _has_failed(call: LoggedCall) -> bool:
    return is_error_result(call.result or "")


def _expected(turn: LoggedTurn, writes: Collection[str]) -> list[LoggedCall]:
    worked = [call for call in turn.calls if not _has_failed(call) and not is_scratch(call.name)]
    return [call for call in worked if call.name in writes] or needed_look_ups(worked, turn.input)


def _as_made(call: LoggedCall) -> Json:
    return {"name": call.name, "arguments": call.arguments}


def _as_expected(call: LoggedCall, known: str) -> Json:
    """Without the agent's own wording, such as a summary or a search query."""

    def is_own_wording(name: str, value: object) -> bool:
        if isinstance(value, dict):
            return any(is_own_wording(*pair) for pair in value.items())
        if isinstance(value, list):
            return any(is_own_wording(name, part) for part in value)
        text = as_text(value).lower()
        is_prose = len(text.split()) > 1 or (not text.isascii() and len(text) > 10)
        is_a_time = bool(re.fullmatch(r"[\d\s:/.+-]+([ap]m)?", text))
        is_a_query = isinstance(value, str) and bool(_A_QUERY.fullmatch(name))
        return is_a_query or (is_prose and not is_a_time and text not in known)

    kept = {
        name: value for name, value in call.arguments.items() if not is_own_wording(name, value)
    }
    return {"name": call.name, "arguments": kept}


def _answerable(
    turns: Sequence[LoggedTurn], index: int, writes: Collection[str]
) -> list[LoggedCall]:
    """The turn's own calls, and the look-ups of other turns with no write in between."""

    def until_a_write(calls: list[LoggedCall]) -> Iterator[LoggedCall]:
        return takewhile(lambda call: call.name not in writes or _has_failed(call), calls)

    own = turns[index].calls
    before = [call for turn in turns[:index] for call in turn.calls]
    after = [call for turn in turns[index:] for call in turn.calls]
    others = [*until_a_write(before[::-1]), *list(until_a_write(after))[len(own) :]]
    asked = {as_text(_as_made(call)) for call in own}
    fresh = {as_text(_as_made(call)): call for call in others[::-1] if call.name not in writes}
    return [
        *own,
        *(call for key, call in fresh.items() if key not in asked and not is_scratch(call.name)),
    ]
