"""Which look-ups of a turn any design must make. Another may well look around in another way."""

import re
from collections.abc import Sequence

from patternbench.suites.courtesy import is_only_thanks
from patternbench.suites.task import LoggedCall


def needed_look_ups(calls: Sequence[LoggedCall], input: str) -> list[LoggedCall]:
    """The first, and one more of that tool for each other thing that the user names."""
    if not calls or is_only_thanks(input):
        return []
    first = calls[0]
    if not _named_in(input, first):
        return [first]
    by_subject: dict[frozenset[str], LoggedCall] = {}
    for call in calls:
        named = _named_in(input, call)
        is_new = not any(named <= known or known <= named for known in by_subject)
        if call.name == first.name and is_new:
            by_subject[named] = call
    return list(by_subject.values())


def _named_in(input: str, call: LoggedCall) -> frozenset[str]:
    """The user's "Paris" names the argument "Paris, France"."""
    values = (str(value).partition(",")[0].lower() for value in call.arguments.values())
    return frozenset(
        value
        for value in values
        if value and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", input.lower())
    )
