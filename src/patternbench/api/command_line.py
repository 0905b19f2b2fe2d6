"""The command that makes a report again, which its page shows."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from patternbench.api.inputs import is_path
from patternbench.redaction import redact
from patternbench.runner.options import flag

_NO_PART_OF_A_REPLAY = ("record", "rerun_apps", "base_url", "concurrency")
_CAPS = ("max_calls", "max_cost")
"""Only a search's result depends on them."""
_SECRET_ASSIGNMENT = re.compile(r"((?:key|token|secret|password)\w*[= ])\S{8,}", re.I)


def command_line(verb: str, arguments: Sequence[Any], options: Mapping[str, Any]) -> str:
    """Empty where it would need a Python object, such as a DataFrame."""
    words = ["patternbench", verb, *arguments]
    left_out = _NO_PART_OF_A_REPLAY + (() if verb == "search" else _CAPS)
    for name, value in sorted(options.items()):
        if value is True:
            words += [] if name in left_out else [flag(name)]
        elif name not in left_out and value is not None and value is not False:
            for one in value if isinstance(value, list) else [value]:
                words += [
                    flag(name),
                    str(one).removesuffix(".0") if isinstance(one, float) else one,
                ]
    if not all(is_path(word) or isinstance(word, int) for word in words):
        return ""
    texts = (os.fspath(word) if is_path(word) else str(word) for word in words)
    return shlex.join(_SECRET_ASSIGNMENT.sub(r"\1...", redact(text)) for text in texts)
