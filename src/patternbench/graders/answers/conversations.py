"""Which reply of a conversation is its answer."""

import re
from collections.abc import Callable, Hashable, Sequence

from patternbench.graders.answers.stated import stated, text_key
from patternbench.suites.courtesy import is_only_thanks, returns_thanks, takes_leave

_ONLY_ASKS = re.compile(r"[^.!。！]*[?？]\s*")
_CORRECTS = re.compile(r"\b(actually|wait|correction|mistake|mis\w+ed|was wrong)\b|不对|更正", re.I)
_OBJECTS = re.compile(r"^\W*no\b|\b(sure|meant|wrong|incorrect|mistake|not right)\b|不对", re.I)


def answer_turn(turns: Sequence[tuple[str, str]], key: Callable[[str], Hashable] | None) -> int:
    """The last that gives one, and never by whether it is right. A turn is a message and its reply.

    `key` is the suite's, and gives None for a reply in which it reads no answer.
    """
    found, was_marked = None, False
    for number, (message, reply) in enumerate(turns):
        is_marked = stated(reply).is_marked
        if (key and key(reply) is None) or (not is_marked and _ONLY_ASKS.fullmatch(reply)):
            continue
        is_closing = is_only_thanks(message) or (takes_leave(message) and returns_thanks(reply))
        # Any words can be read as a text, so after a marked answer they must be meant as a new one.
        is_chat = key in (None, text_key) and was_marked and not is_marked
        is_passed_over = is_closing or (is_chat and not _OBJECTS.search(message))
        is_first = found is None or (is_marked and not was_marked and not is_only_thanks(message))
        if is_first or not is_passed_over or _CORRECTS.search(reply):
            found, was_marked = number, was_marked or is_marked
    return len(turns) - 1 if found is None else found
