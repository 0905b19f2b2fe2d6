"""Which reply of a conversation is its answer."""

import re
from collections.abc import Callable, Hashable, Sequence

from patternbench.graders.answers.stated import stated, text_key
from patternbench.suites.courtesy import is_only_thanks, returns_thanks

_ONLY_ASKS = re.compile(r"[^.!。！]*[?？]\s*")


def answer_turn(turns: Sequence[tuple[str, str]], key: Callable[[str], Hashable] | None) -> int:
    """The last that gives one, and never by whether it is right. A turn is a message and its reply.

    `key` is the suite's, and gives None for a reply in which it reads no answer.
    """
    asked = [n for n, (message, _) in enumerate(turns) if not (n and is_only_thanks(message))]
    marked = [n for n in asked if stated(turns[n][1]).is_marked]
    reads_any_text = key in (None, text_key)

    def gives_one_unmarked(message: str, reply: str) -> bool:
        if returns_thanks(message, reply) or _ONLY_ASKS.fullmatch(reply):
            return False
        return not marked if reads_any_text or not key else key(reply) is not None

    readable = [n for n in marked if not key or key(turns[n][1]) is not None]
    unmarked = [n for n in asked if n not in marked and gives_one_unmarked(*turns[n])]
    return max(readable + unmarked, default=asked[-1])
