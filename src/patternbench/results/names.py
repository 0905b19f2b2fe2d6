"""A design's name: a pattern, then its settings and models, as in `vote:k=5:model=small`."""

import re
from collections.abc import Mapping

MODEL = "model"
_KEY = r"[\w./-]+"
_BEFORE_A_KEY = re.compile(rf":(?={_KEY}=)")


def split_name(name: str) -> tuple[str, dict[str, str]]:
    """A model's own name may have a colon, as `llama3:8b` does."""
    pattern, *pairs = _BEFORE_A_KEY.split(name)
    return pattern, dict(pair.split("=", 1) for pair in pairs)


def is_a_key(word: str) -> bool:
    return bool(re.fullmatch(_KEY, word))


def extended(name: str, pairs: Mapping[str, str]) -> str:
    return ":".join([name, *(f"{key}={value}" for key, value in pairs.items())])


def without_model(name: str) -> str:
    pattern, pairs = split_name(name)
    return extended(pattern, {key: value for key, value in pairs.items() if key != MODEL})
