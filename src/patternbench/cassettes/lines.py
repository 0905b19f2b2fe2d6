"""The lists that are kept beside cassettes: one JSON object to a line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from patternbench.errors import InputError, explain_invalid
from patternbench.files import read_text, write_file
from patternbench.models.settings import Settings

T = TypeVar("T", bound=Settings)


def read_lines(path: Path, kind: type[T]) -> Iterator[T]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                yield kind.model_validate_json(line)
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {explain_invalid(error)}") from None


def write_lines(path: Path, entries: Iterable[Settings]) -> None:
    write_file(path, "".join(one.model_dump_json() + "\n" for one in entries).encode())
