"""The JSON values of a log, one at a time, however large the file."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import ijson

from patternbench.errors import InputError
from patternbench.files import reading, uncompressed

LARGEST_VALUE_BYTES = 50_000_000
_ENDINGS = (".json", ".jsonl", ".ndjson", ".traj")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_SPANS = "resourceSpans.item.scopeSpans.item.spans.item"


def log_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(one for one in path.rglob("*") if uncompressed(one).suffix.lower() in _ENDINGS)


def values_in(path: Path, skipped: Counter[str]) -> Iterator[Any]:
    try:
        is_packed = path != uncompressed(path)
        with reading(path), gzip.open(path) if is_packed else path.open("rb") as file:
            start = len(_BYTE_ORDER_MARK) if file.read(3) == _BYTE_ORDER_MARK else 0
            file.seek(start)
            prefix = _prefix(file)
            file.seek(start)
            if prefix is None:
                yield from _lines(file, skipped)
            else:
                yield from ijson.items(file, prefix, multiple_values=True, use_float=True)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = str(error).strip().partition("\n")[0][:80]
        raise InputError(f"{path} is neither JSON Lines nor whole JSON in UTF-8: {cause}") from None


def _prefix(file: BufferedIOBase) -> str | None:
    """Where the records of a JSON document are. None for JSON Lines."""
    head = file.read(LARGEST_VALUE_BYTES)
    lines = [line.strip() for line in head.lstrip().split(b"\n", 2)[:2]]
    if not lines[0] or _parse(lines[0]) is not None:
        return None
    if lines[0].startswith(b"["):
        return "item"
    if lines[-1].startswith(b"{") and _parse(lines[-1]) is not None:
        return None  # Only its first line is damaged, as in a log that was cut.
    if len(head) < LARGEST_VALUE_BYTES:
        return ""
    if not (key := re.search(rb'"(\w+)"\s*:\s*\[', head)):
        raise InputError(f"A record is over the limit of {LARGEST_VALUE_BYTES // 10**6} MB.")
    return _SPANS if key[1] == b"resourceSpans" else f"{key[1].decode()}.item"


def _lines(file: BufferedIOBase, skipped: Counter[str]) -> Iterator[Any]:
    for line in filter(bytes.strip, file):
        if (value := _parse(line)) is None:
            skipped["lines that are not JSON"] += 1
        else:
            yield value


def _parse(line: bytes) -> Any:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None
