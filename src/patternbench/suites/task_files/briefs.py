"""Whether a file's `user` column tells a simulated user what it wants, or only says who asked."""

import re
from statistics import median
from typing import Any

from patternbench.suites.task_files import names
from patternbench.suites.task_files.columns import Columns, is_filled
from patternbench.suites.task_files.leftovers import NOT_SENT, TAG
from patternbench.text import as_text, count_words

NO_BRIEFS = "none"
BRIEF = "the simulated user's brief, which no agent sees"
_OTHER_SIDE = ("assistant", "bot", "agent", "ai", "gpt")
_PARTS_OF_NAMES = {"de", "del", "la", "van", "von", "der", "den", "da", "dos", "di", "bin", "al"}
_WORDS_OF_A_BRIEF = 5
_NOTHING = ("n/a", "na", "none", "null", "-", "–")


def find_briefs(columns: Columns, asked: str | None) -> str:
    """Takes their column. An empty name if there is none."""
    if asked:
        name = "" if asked == NO_BRIEFS else columns.named(asked, "--user-column")
    elif not columns.free(["user"]) or columns.is_tag("user") or not _reads_as_sentences(columns):
        name = ""
    elif columns.free(_OTHER_SIDE) or _may_be_the_question(columns):
        raise columns.question(
            "`user` may be the user's message, or a brief for a simulated user",
            "For the first, add --input-column user. For the second, add --user-column user.",
        )
    else:
        name = "user"
    columns.take([name] if name else [], BRIEF)
    if columns.free(["user"]) and not columns.is_tag("user"):
        columns.take(["user"], NOT_SENT)
    return name


def remark_on_user(columns: Columns, briefs: str) -> list[str]:
    if briefs:
        return [
            f"A model plays the user from `{briefs}`. To stop that, add --user-column {NO_BRIEFS}."
        ]
    if columns.fates.get("user") in (TAG, NOT_SENT):
        return [
            "`user` starts no simulation. If it says what the user wants, add --user-column user."
        ]
    return []


def brief_in(cell: Any) -> str:
    text = as_text(cell) if is_filled(cell) else ""
    return "" if text.strip().lower() in _NOTHING else text


def _sample(columns: Columns) -> list[str]:
    return list(filter(None, map(brief_in, columns.values("user")[:200])))


def _may_be_the_question(columns: Columns) -> bool:
    if columns.free(names.QUESTION):
        return False
    asks = median(text.rstrip().endswith(("?", "？")) for text in _sample(columns)) >= 0.5
    return asks or bool(columns.free(names.SYSTEM))


def _reads_as_sentences(columns: Columns) -> bool:
    return median(list(map(_is_a_sentence, _sample(columns))) or [False]) >= 0.5


def _is_a_sentence(text: str) -> bool:
    """A name is in capitals, and an id or an address has few plain words."""
    plain = [word for word in re.findall(r"(?<!\S)[^\W\d_]+", text) if word not in _PARTS_OF_NAMES]
    if text.startswith(("{", "[")) or not any(word.istitle() or word.islower() for word in plain):
        return not text.startswith(("{", "[")) and count_words(text) >= _WORDS_OF_A_BRIEF
    may_be_a_name = text == text.lower() and len(text.split()) < 4
    return sum(word.islower() for word in plain) >= 2 and not may_be_a_name
