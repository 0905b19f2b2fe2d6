"""Where calls are kept: `SUITE/MODEL/TASK.json`.

A new call goes at once into a small file of its own, `TASK+CALL.json`, so its cost does not grow
with the cassette. When the task ends, those files are folded into the task's.
"""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import orjson

from patternbench.errors import ReplayMiss
from patternbench.files import digest, file_name, replacing, writing_to
from patternbench.models import cassette
from patternbench.models.cassette import Recorded
from patternbench.models.difference import nearest_difference
from patternbench.models.messages import Json

Save = Callable[[Recorded], Awaitable[None]]
Record = Callable[[Save], Awaitable[object]]
"""Makes a call for real and hands it to `Save`."""
Identity = Callable[[Json], Json]
"""Takes out of a request what differs from run to run."""


def request_hash(request: Json) -> str:
    return digest(orjson.dumps(request, option=orjson.OPT_SORT_KEYS))


class _Folder:
    """One model's files, listed once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_made = path.is_dir()
        self.names: dict[str, list[str]] = defaultdict(list)
        """By the task that they belong to."""
        for name in os.listdir(path) if self.is_made else ():  # noqa: PTH208
            if name.endswith(".json"):
                self.names[name.removesuffix(".json").partition("+")[0]].append(name)


class Cassette:
    """The calls that one task made to one model."""

    def __init__(self, folder: _Folder, stem: str) -> None:
        self.calls: dict[tuple[str, str], Recorded] = {}
        self._folder = folder
        self._stem = stem
        self._whole = f"{stem}.json"
        self._names = folder.names[stem]
        self._in_flight: dict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        # The task's own file comes last: another run may be folding the rest into it just now.
        for name in sorted(self._names, key=lambda name: name == self._whole):
            with suppress(FileNotFoundError):
                self.calls |= {call.key: call for call in cassette.load(folder.path / name)}

    @property
    def path(self) -> Path:
        return self._folder.path / self._whole

    @cached_property
    def versions(self) -> dict[str, list[str]]:
        """For places written `PLACE@VERSION`: those that were recorded, the latest first."""
        found = defaultdict(list)
        for call in sorted(self.calls.values(), key=lambda call: call.time, reverse=True):
            place, _, version = call.place.rpartition("@")
            found[place].append(version)
        return found

    async def fetch(
        self, place: str, request: Json, record: Record | None, identity: Identity | None = None
    ) -> Recorded:
        request = identity(request) if identity else request
        key = place, request_hash(request)
        if key not in self.calls:
            if not record:
                raise ReplayMiss(self._explain_miss(place, request, identity or dict))
            async with self._in_flight[key]:  # Variants of a pattern may want the same call.
                if key not in self.calls:
                    await record(lambda call: self._add(key, call))
        return self.calls[key]

    async def _add(self, key: tuple[str, str], call: Recorded) -> None:
        call.place, call.request_hash = key
        name = f"{self._stem}+{digest(' '.join(key))}.json" if self._names else self._whole
        self._names.append(name)
        # Shielded, so that Ctrl-C cannot drop a paid reply that is waiting for a thread.
        await asyncio.shield(asyncio.to_thread(self._write, name, cassette.dump([call])))
        self.calls[key] = call

    def _write(self, name: str, data: bytes) -> None:
        with writing_to(self._folder.path):
            if not self._folder.is_made:
                self._folder.path.mkdir(parents=True, exist_ok=True)
                self._folder.is_made = True
            with replacing(self._folder.path / name) as file:
                file.write(data)

    @property
    def is_scattered(self) -> bool:
        return any(name != self._whole for name in self._names)

    def fold(self) -> None:
        self._write(self._whole, cassette.dump(self.calls.values()))
        for name in set(self._names) - {self._whole}:
            (self._folder.path / name).unlink(missing_ok=True)
        self._names[:] = [self._whole]

    def _explain_miss(self, place: str, request: Json, identity: Identity) -> str:
        earlier = [
            identity({key: request.get(key) for key in call.refused} | orjson.loads(call.request))
            for call in self.calls.values()
            if call.place == place
        ]
        if not earlier:
            return f"No call is recorded for {place} in {self.path}."
        difference = nearest_difference(earlier, request)
        return f"The request for {place} is not the one in {self.path}:\n{difference}"


class Store:
    """One suite's cassettes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._folders: dict[str, _Folder] = {}

    def open(self, source: str, task: str) -> Cassette:
        return Cassette(self._folder_of(source), file_name(task))

    def has(self, source: str, task: str) -> bool:
        return bool(self._folder_of(source).names.get(file_name(task)))

    def _folder_of(self, source: str) -> _Folder:
        if source not in self._folders:
            self._folders[source] = _Folder(self.folder / file_name(source))
        return self._folders[source]


class TaskCassettes:
    """One task's cassettes, held in memory only while its trials run."""

    def __init__(self, store: Store, task: str) -> None:
        self._store = store
        self._task = task
        self.opened: dict[str, Cassette] = {}

    def __getitem__(self, source: str) -> Cassette:
        if source not in self.opened:
            self.opened[source] = self._store.open(source, self._task)
        return self.opened[source]

    async def fold(self) -> None:
        for opened in self.opened.values():
            if opened.is_scattered:
                await asyncio.to_thread(opened.fold)
