"""One model's live endpoint: its rate limit, retries and quirks."""

import asyncio
import random
from time import monotonic
from urllib.parse import urlsplit

import orjson

from patternbench.errors import InputError, Stopped, Unfinished
from patternbench.models import faults, wire
from patternbench.models.budget import Budget
from patternbench.models.cassette import Recorded
from patternbench.models.http import Answer, Http, NoAnswer, TimedOut, Unreachable
from patternbench.models.messages import Json
from patternbench.models.secrets import Secrets, model_headers
from patternbench.models.settings import Api, Model, http_url

ATTEMPTS = 5
FIRST_BACKOFF_S = 0.5
LONGEST_WAIT_S = 120


class Endpoint:
    def __init__(self, model: Model, http: Http, budget: Budget) -> None:
        self._model = model
        self._http = http
        self._budget = budget
        self._secrets = Secrets(f"Model '{model.name}'")
        self._headers = model_headers(model, self._secrets)
        try:
            self._base = urlsplit(http_url(self._secrets.url(model.url)))
        except ValueError as error:
            raise InputError(f"The base URL of '{model.name}' {error}.") from None
        if self._base.username:
            self._headers.pop("authorization", None)  # The URL's own login takes that header.
        self._where = f"'{model.name}' at {self._secrets.public(self._base.geturl())}"
        self._refused: list[tuple[str, object]] = []
        """By value, or one bad schema would take every other request's away."""
        self._pads_reasoning = False
        self._next_start = 0.0
        self._has_answered = False

    async def call(self, request: Json, api: Api) -> Recorded:
        path = self._base.path.rstrip("/").removesuffix(wire.PATHS["chat"]) + wire.PATHS[api]
        url = self._base._replace(path=path).geturl()
        failures = 0
        while True:
            await self._wait_for_turn()
            body, padded = self._adapted(request), self._pads_reasoning
            sent = orjson.dumps(body)
            try:
                answer = await self._http.send(
                    "POST", url, self._headers, sent, self._model.timeout_s
                )
            except NoAnswer as error:
                failures += self._weight(error)
                await self._back_off(failures, str(error), fatal=isinstance(error, Unreachable))
                if isinstance(error, TimedOut):
                    self._budget.start_call()  # The lost attempt may be billed, so this is another.
                continue
            self._has_answered = True
            if reply := wire.read(answer.status, answer.text, api, self._model.name):
                hide = self._secrets.hide_in_error if reply.is_error else self._secrets.hide
                return Recorded(
                    url=self._secrets.public(url),
                    request=sent.decode(),
                    status=answer.status,
                    response=hide(answer.text),
                    seconds=answer.seconds,
                    refused=sorted(request.keys() - body.keys()),
                )
            if field := faults.refused_field(answer.status, answer.text, body):
                self._refused.append((field, body[field]))
                continue
            if faults.demands_reasoning(answer.status, answer.text) and not padded:
                self._pads_reasoning = True
                continue
            failures += 1
            await self._handle_error(answer, failures)
            if answer.status == 200:
                self._budget.start_call()

    def _adapted(self, request: Json) -> Json:
        body = {key: value for key, value in request.items() if (key, value) not in self._refused}
        # `max_tokens` goes first, because servers that know only it ignore the newer name.
        if "max_tokens" in request and "max_tokens" not in body:
            body["max_completion_tokens"] = request["max_tokens"]
        if self._pads_reasoning and "messages" in body:
            body["messages"] = [
                {"reasoning_content": ""} | message if message["role"] == "assistant" else message
                for message in body["messages"]
            ]
        return body

    def _weight(self, error: NoAnswer) -> int:
        """A call that timed out may be billed, and a server never reached is a wrong URL."""
        never_there = isinstance(error, Unreachable) and not self._has_answered
        return ATTEMPTS - 1 if isinstance(error, TimedOut) or never_there else 1

    async def _handle_error(self, answer: Answer, failures: int) -> None:
        said = faults.error_message(self._secrets.hide_in_error(answer.text))
        problem = f"HTTP {answer.status}: {said}"
        if cause := faults.fatal_cause(answer.status, answer.text):
            if answer.status == 401 and "authorization" not in self._headers:
                cause = "it wants a key: set OPENAI_API_KEY, or api_key_env in bench.toml"
            raise Stopped(f"{self._where}: {cause}. {problem}")
        if not faults.is_passing(answer.status):
            raise Unfinished(f"{self._where}: {problem}")
        asked = faults.retry_after(answer.retry_after)
        if asked > LONGEST_WAIT_S:
            raise Stopped(f"{self._where} asks for a wait of {asked:.0f} s. {problem}")
        self._next_start = max(self._next_start, monotonic() + asked)
        await self._back_off(failures, problem)

    async def _back_off(self, failures: int, problem: str, fatal: bool = False) -> None:
        if failures >= ATTEMPTS:
            raise (Stopped if fatal else Unfinished)(f"{self._where}: {problem}")
        self._budget.ensure_running()
        await asyncio.sleep(FIRST_BACKOFF_S * 2 ** (failures - 1) * random.uniform(0.5, 1))

    async def _wait_for_turn(self) -> None:
        while (wait := self._next_start - monotonic()) > 0:
            self._budget.ensure_running()
            await asyncio.sleep(min(wait, 0.5))
        self._budget.ensure_running()
        if self._model.requests_per_minute:
            self._next_start = monotonic() + 60 / self._model.requests_per_minute
