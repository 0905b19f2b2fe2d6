"""Where calls are kept: `SUITE/MODEL/TASK.json`.

A new call goes at once into a small file of its own, `TASK+CALL.json`, so its cost does not grow
with the cassette. When the task ends, those files are folded into the task's.
"""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import orjson

from patternbench.errors import ReplayMiss, Stopped
from patternbench.files import digest, file_name, replacing
from patternbench.models import cassette
from patternbench.models.cassette import Recorded
from patternbench.models.difference import nearest_difference
from patternbench.models.messages import Json

Save = Callable[[Recorded], Awaitable[None]]
Record = Callable[[Save], Awaitable[object]]
"""Makes a call for real and hands it to `Save`."""
Identity = Callable[[Json], Json]
"""Takes out of a request what differs from run to run."""


class Cassette:
    """The calls that one task made to one model."""

    def __init__(self, folder: Path, stem: str, names: list[str]) -> None:
        self.path = folder / f"{stem}.json"
        self.calls: dict[tuple[str, str], Recorded] = {}
        self._names = names
        self._in_flight: dict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        # The task's own file comes last: another run may be folding the rest into it just now.
        for name in sorted(names, key=lambda name: name == self.path.name):
            with suppress(FileNotFoundError):
                self.calls |= {call.key: call for call in cassette.load(folder / name)}

    async def fetch(
        self, place: str, request: Json, record: Record | None, identity: Identity | None = None
    ) -> Recorded:
        request = identity(request) if identity else request
        key = place, digest(orjson.dumps(request, option=orjson.OPT_SORT_KEYS))
        if key not in self.calls:
            if not record:
                raise ReplayMiss(self._explain_miss(place, request, identity or dict))
            async with self._in_flight[key]:  # Variants of a pattern may want the same call.
                if key not in self.calls:
                    await record(lambda call: self._add(key, call))
        return self.calls[key]

    async def _add(self, key: tuple[str, str], call: Recorded) -> None:
        call.place, call.request_hash = key
        name = f"{self.path.stem}+{digest(' '.join(key))}.json" if self._names else self.path.name
        self._names.append(name)
        # Shielded, so that Ctrl-C cannot drop a paid reply that is waiting for a thread.
        await asyncio.shield(asyncio.to_thread(self._write, name, cassette.dump([call])))
        self.calls[key] = call

    def _write(self, name: str, data: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path.with_name(name)) as file:
                file.write(data)
        except OSError as error:
            raise Stopped(f"Cannot write to {self.path.parent}: {error.strerror}.") from None

    @property
    def is_scattered(self) -> bool:
        return any(name != self.path.name for name in self._names)

    def fold(self) -> None:
        self._write(self.path.name, cassette.dump(self.calls.values()))
        for name in set(self._names) - {self.path.name}:
            self.path.with_name(name).unlink(missing_ok=True)
        self._names[:] = [self.path.name]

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
        self._listings: dict[str, tuple[Path, dict[str, list[str]]]] = {}

    def open(self, source: str, task: str) -> Cassette:
        folder, names = self._listing(source)
        stem = file_name(task)
        return Cassette(folder, stem, names[stem])

    def has(self, source: str, task: str) -> bool:
        return bool(self._listing(source)[1].get(file_name(task)))

    def _listing(self, source: str) -> tuple[Path, dict[str, list[str]]]:
        if source not in self._listings:
            folder, names = self.folder / file_name(source), defaultdict(list)
            for name in os.listdir(folder) if folder.is_dir() else ():  # noqa: PTH208
                if name.endswith(".json"):
                    names[name.removesuffix(".json").partition("+")[0]].append(name)
            self._listings[source] = folder, names
        return self._listings[source]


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
