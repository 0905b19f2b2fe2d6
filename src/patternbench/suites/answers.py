"""Finding the answer in a reply, however the model dressed it."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from typing import Any

_MARKER = re.compile(
    r"(?<![\w\"'])answer[*_]*\s*(?:is\b\s*:?|[:：])[*_]*|答案\s*(?:[是为]\s*[:：]?|[:：])"
    r"|^####(?=\s*-?\$?[\d.,]+\s*$)",
    re.I | re.M,
)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")
_NUMBER = re.compile(
    r"(?P<minus>(?<![0-9A-Za-z)%])-)?[$€£¥]?(?<![A-Za-z0-9_])"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,300})(?:\.\d{1,300})?(?:[eE][-+]?\d{1,2}\b)?"
    r"|(?<!\.)\.\d{1,300})(?:/(?P<divisor>[1-9]\d{0,30})\b)?(?P<percent>\s?%)?"
    r"(?: (?P<scale>thousand|million|billion)\b)?"
)
_SCALES = {None: 1, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_WORDS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
).split()
_DRESS = " \t\n*_`\"'“”‘’「」.。!！,，;:"


def final_answer(reply: str) -> str:
    """What follows the last `Answer:`, or else the whole reply."""
    return _marked(reply) or reply.strip()


def _marked(reply: str) -> str | None:
    if boxed := _BOXED.findall(reply):
        return str(boxed[-1]).strip()
    for marker in reversed(list(_MARKER.finditer(reply))):
        if rest := reply[marker.end() :].strip():
            return rest
    return None


def normalise(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    # A leading dot may be a decimal point.
    return plain.rstrip(_DRESS).lstrip(_DRESS.replace(".", "")) or plain


def text_key(reply: str) -> str:
    """A marked answer ends with its line: models like to explain themselves afterwards."""
    marked = _marked(reply)
    return normalise(marked.partition("\n")[0] if marked else reply)


def _as_digits(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    text = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)
    return text.replace("{,}", ",").replace("\\$", "$").replace("\\%", "%")


def _value(match: re.Match[str]) -> Fraction:
    value = Fraction(match["digits"].replace(",", "")) / int(match["divisor"] or 1)
    return (-value if match["minus"] else value) * _SCALES[match["scale"]]


def only_number(text: str) -> Fraction | None:
    """The value of a text that is one number and nothing else."""
    match = _NUMBER.fullmatch(normalise(_as_digits(text)).strip("()").rstrip(" $€£¥"))
    return _value(match) if match else None


def number_in(reply: str) -> Fraction | None:
    """The number that a reply settles on: the first after `Answer:`, or else its last."""
    marked = _marked(reply)
    if marked and not re.search(r"\n.*\d", marked):
        line = _as_digits(marked.partition("\n")[0]).rpartition("=")[2]
        return _stated_number(line, position=0)
    if marked and (alone := only_number(marked.partition("\n")[0])) is not None:
        return alone
    return _stated_number(_as_digits(marked or reply), position=-1)


def _stated_number(text: str, position: int) -> Fraction | None:
    matches = list(_NUMBER.finditer(text))
    if not matches:
        words = [word for word in re.findall(r"[a-z-]+", text.lower()) if word in _WORDS]
        lone = len(words) == 1 and len(text.split()) <= 3
        return Fraction(_WORDS.index(words[0])) if lone else None
    if len(matches) > 1:
        left, right = matches[:2] if position == 0 else matches[-2:]
        between = text[left.end() : right.start()].strip(" ,")
        if between in ("or", "或", "-") and _value(left) != _value(right):
            return None  # "5 or 6" settles on nothing.
    return _value(matches[position])


def label_form(text: str) -> str:
    return normalise(re.sub(r"(?<=\w)[_-](?=\w)", " ", text.replace("\\_", "_")))


def label_in(reply: str, labels: Iterable[str]) -> str | None:
    """The one label that a reply settles on. `labels` are in `label_form`."""
    known = sorted(labels, key=len, reverse=True)
    answer = final_answer(reply)
    first_line = label_form(answer.partition("\n")[0])
    if first_line in known and _marked(reply):
        return first_line
    text, found = label_form(answer), set()
    for label in known:  # Longest first, so that "not urgent" is not also "urgent".
        for match in mentions(label, text):
            before, after = text[: match.start()], text[match.end() :]
            # Short labels are also ordinary words: "no idea", "a lot".
            is_word = len(label) <= 3 and label.isascii() and re.match(r" (?!or\b|and\b)\w", after)
            if not is_word and not re.search(r"(\bnot|n't|不是|不|非)( an?)? ?\W?$", before[-12:]):
                found.add(label)
            text = before + "\0" * len(label) + after
    return found.pop() if len(found) == 1 else None


def mentions(part: str, text: str) -> list[re.Match[str]]:
    """Whole words and whole numbers only: 5 is not in 25, -5 or 5.2. Chinese has no word gaps."""
    if part not in text:
        return []
    before, after = "", ""
    if part[:1].isdigit():
        before = r"(?<![0-9a-z-])(?<!\d[.,])"
    elif part[:1].isalpha() and part[0] < "\u0e00":
        before = r"(?<![^\W\u0e00-\uffff])"
    if part[-1:].isalnum() and part[-1] < "\u0e00":
        after = r"(?![^\W\u0e00-\uffff])(?![.,]\d)"
    return list(re.finditer(before + re.escape(part) + after, text))


def json_values(text: str) -> Iterator[Any]:
    """Each JSON object or list in a text, so that a code fence or prose around one is no harm."""
    decoder, end = json.JSONDecoder(), 0
    for start in islice(re.finditer(r"[{\[]", text), 1000):
        if start.start() >= end:
            try:
                value, end = decoder.raw_decode(text, start.start())
            except (ValueError, RecursionError) as error:
                end = getattr(error, "pos", 0)  # A piece of a broken value is not an answer.
                continue
            yield value


def json_in(reply: str) -> Any:
    values = list(json_values(final_answer(reply))) or list(json_values(reply))
    return max(reversed(values), key=lambda value: len(str(value)), default=None)
