"""An app that is a function in a file. It runs in worker processes, each of one trial at a time."""

import asyncio
import json
import pickle
import socket
import subprocess
import sys
from base64 import b64encode
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO

from patternbench.apps.access import Access
from patternbench.apps.crashes import crash
from patternbench.apps.function import ToolShape, answer_text
from patternbench.apps.process import MAX_OUTPUT_BYTES, Surroundings, last_lines, start_slots
from patternbench.apps.proxy import Line, shared_proxy
from patternbench.errors import InputError
from patternbench.models.messages import Json
from patternbench.models.services import Services

MOST_WORKERS = 16
_MAIN = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from patternbench.workspace.function_worker import serve; serve(int(sys.argv[2]))"
)


@dataclass
class _Worker:
    line: Line
    log: IO[bytes]
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    ending: ExitStack
    wanted: list[str] = field(default_factory=list)
    is_reusable: bool = True

    async def ask(self, message: Json) -> Json:
        """Empty if it has died."""
        with suppress(ConnectionError):
            self.writer.write(json.dumps(message).encode() + b"\n")
            reply: Json = json.loads(await self.reader.readline() or "{}")
            return reply
        return {}


@dataclass
class _Pool:
    room: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(MOST_WORKERS))
    idle: list[_Worker] = field(default_factory=list)
    held: dict[str, _Worker] = field(default_factory=dict)
    """By conversation, between its turns, since the function may keep its memory there."""

    def let_go(self, conversation: str) -> None:
        if worker := self.held.pop(conversation, None):
            self.room.release()
            if worker.is_reusable:
                self.idle.append(worker)
            else:
                worker.ending.close()


@asynccontextmanager
async def _open_pool() -> AsyncIterator[_Pool]:
    pool = _Pool()
    try:
        yield pool
    finally:
        for worker in (*pool.idle, *pool.held.values()):
            worker.ending.close()


@dataclass
class Workers:
    name: str
    reference: str
    tools: Sequence[ToolShape]
    surroundings: Surroundings
    check_wanted: Callable[[Sequence[str]], None]

    async def __call__(self, access: Access) -> str:
        pool = await access.services.get(f"workers {id(self)}", _open_pool)
        if not (worker := pool.held.pop(access.conversation, None)):
            await pool.room.acquire()
        answer = None
        try:
            worker = worker or (pool.idle.pop() if pool.idle else await self._start(access))
            answer = await self._answer(worker, access)
            return answer
        finally:
            if worker and answer is not None:
                pool.held[access.conversation] = worker
                access.ending.callback(pool.let_go, access.conversation)
            else:
                pool.room.release()
                if worker:
                    worker.ending.close()

    async def _answer(self, worker: _Worker, access: Access) -> str:
        if not access.timeline.has_begun:
            access.timeline.begin()
        access.takes_the_suites_tools = "tools" in worker.wanted
        worker.line.caller = access.caller
        worker.log.truncate(0)
        try:
            reply = await worker.ask({"task": access.input, "offered": access.offered()})
        finally:
            worker.line.caller = None
            access.error_lines += last_lines(worker.log, worker.line)
        if "answer" not in reply:
            what = "The app raised an error." if reply else "The app's process died."
            raise crash(self.name, what, access.error_lines)
        return answer_text(reply["answer"]).replace(worker.line.key, "[token]")

    async def _start(self, access: Access) -> _Worker:
        async with await start_slots(access.services):
            access.timeline.begin()
            worker = await self.load(access.services, access)
            access.timeline.note_startup()
        # If loading it called a model, every trial does so, and no trial's cost depends on luck.
        worker.is_reusable = not access.timeline.has_calls
        return worker

    async def load(self, services: Services, access: Access | None = None) -> _Worker:
        proxy, (ours, theirs) = await shared_proxy(services), socket.socketpair()
        with ExitStack() as stack, theirs:
            line = stack.enter_context(proxy.line(access.caller if access else None))
            log = stack.enter_context(TemporaryFile("a+b"))
            command = [sys.executable, "-c", _MAIN, json.dumps(sys.path), str(theirs.fileno())]
            files = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            variables = {"OPENAI_MODEL": access.model} if access else {}
            stack.enter_context(
                self.surroundings.process(
                    command, line, variables, pass_fds=[theirs.fileno()], **files
                )
            )
            theirs.close()
            reader, writer = await asyncio.open_connection(sock=ours, limit=20 * MAX_OUTPUT_BYTES)
            stack.callback(writer.close)
            worker = _Worker(line, log, reader, writer, stack)
            tools = [[tool.definition, _pickled(tool)] for tool in self.tools]
            loaded = await worker.ask({"reference": self.reference, "tools": tools})
            if "wanted" not in loaded:
                said = loaded.get("problem") or " ".join(last_lines(log, line)[-3:])
                raise InputError(f"'{self.name}' cannot run. {said}")
            self.check_wanted(loaded["wanted"])
            worker.wanted, worker.ending = loaded["wanted"], stack.pop_all()
            return worker


def _pickled(tool: ToolShape) -> dict[str, str]:
    """The annotations that can travel. The worker takes any other from the schema."""
    found = {}
    for name, annotation in tool.annotations.items():
        with suppress(pickle.PicklingError, AttributeError, TypeError):
            found[name] = b64encode(pickle.dumps(annotation)).decode()
    return found
