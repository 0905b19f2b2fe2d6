"""Small helpers for text that several layers need."""

import difflib
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from patternbench.redaction import redact


def as_text(value: Any) -> str:
    """Text as it is; anything else as JSON."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=_jsonable)


def as_json(value: Any) -> Any:
    """The object or list that a text holds, or None. Anything but text is returned as it is."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value) if value.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _jsonable(value: Any) -> Any:
    # A set's order changes from process to process, and a replay would miss.
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return to_jsonable_python(value, fallback=str)


def well_formed(text: str) -> str:
    """JSON can carry half an emoji, which no file or request can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def shorten(text: str, length: int = 200) -> str:
    line = " ".join(redact(text[: length * 4]).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not among the known ones."""
    names = list(known)
    hint = did_you_mean(name, names)
    return f"Unknown {kind} '{name}'.{hint} Known: {shorten(', '.join(names), 400) or 'none'}."


def did_you_mean(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, sorted(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def listing(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def some(names: Sequence[str], most: int = 4) -> str:
    """The first few, and how many others there are."""
    more = [plural(len(names) - most, "other")] if len(names) > most else []
    return listing([*names[:most], *more])


def printable(text: str) -> str:
    """For a terminal, which would obey an escape sequence."""
    return _CONTROL.sub("�", redact(text).replace("\r\n", "\n"))


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def count_words(text: str) -> int:
    """Chinese has no gaps between words."""
    return len(text.split()) + len(re.findall(r"[\u3040-\u9fff]", text)) // 2
