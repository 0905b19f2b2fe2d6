"""Reading text that people saved, and writing files that are never seen half-written."""

import gzip
import hashlib
import json
import os
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from patternbench.errors import InputError, Stopped

MAX_FILE_BYTES = 200_000_000


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}.") from None


def read_bytes(path: Path) -> bytes:
    """A `.gz` file is unpacked."""
    too_large = InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    with reading(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        with gzip.open(path) as file:
            data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise too_large
    return data


def uncompressed(path: Path) -> Path:
    """Its name without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def read_text(path: Path) -> str:
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f'{path}, line {line}: the text is not UTF-8. Save it as UTF-8 ("CSV UTF-8" in Excel).'
        ) from None


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """A full disk or a refused write stops the run, with the folder's name."""
    try:
        yield
    except OSError as error:
        raise Stopped(f"Cannot write to {folder}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """The one way to write: the file takes the place of `path` once it is whole and on disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
    with writing_to(path.parent):
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb", buffering=1 << 16) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


def write_file(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def check_writable(folder: Path) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"Cannot write to {folder}: {existing} is not a folder.")
    if not os.access(existing, os.W_OK):
        raise InputError(f"Cannot write to {folder}: permission denied.")


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left behind."""
    for draft in folder.glob("*/.*.json.[0-9]*-[0-9]*.tmp"):
        draft.unlink()


def digest(data: str | bytes, length: int = 16) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()[:length]


def file_name(name: str) -> str:
    """A name that is safe as a file name, and distinct even where letter case is ignored."""
    plain = re.sub(r"[^a-z0-9._-]+", "-", name.lower()).strip(".-")[:60]
    return name if plain == name and name else f"{plain}~{digest(name, 10)}"
