"""The metering endpoint: an OpenAI-compatible server on loopback, for outside apps."""

import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import orjson
from aiohttp import web

from patternbench.models import wire
from patternbench.models.cassette import Recorded
from patternbench.models.messages import Json
from patternbench.models.settings import Api
from patternbench.outside.app_requests import TRANSPORT_FIELDS
from patternbench.outside.streams import chat_stream, responses_stream

MAX_REQUEST_BYTES = 50_000_000
_APIS = {path: api for api, path in wire.PATHS.items()}

Handler = Callable[[Json, Api, bool], Awaitable[Recorded]]


class Refused(Exception):
    """The app gets this message as an error that its SDK will not retry."""


@dataclass
class _Endpoint:
    token: str
    handler: Handler

    async def serve(self, request: web.BaseRequest) -> web.Response:
        token, _, path = request.path.lstrip("/").partition("/v1")
        if not secrets.compare_digest(token.encode(errors="replace"), self.token.encode()):
            return _error(401, "This URL belongs to no running trial.")
        if request.method != "POST" or not (api := _APIS.get("/" + path.strip("/"))):
            served = " and ".join(f"POST /v1{one}" for one in _APIS)
            return _error(404, f"patternbench meters {served}, not {request.method} /v1{path}.")
        try:
            body = orjson.loads(await request.read())
            if not isinstance(body, dict) or body.get("background"):
                raise Refused("The body must be a JSON object, and not ask for a background job.")
            whole = {key: value for key, value in body.items() if key not in TRANSPORT_FIELDS}
            is_retry = request.headers.get("x-stainless-retry-count", "0") != "0"
            recorded = await self.handler(whole, api, is_retry)
        except (Refused, orjson.JSONDecodeError) as error:
            return _error(400, str(error))
        if recorded.status != 200:
            return _error(400, recorded.response, as_is=recorded.response.startswith("{"))
        reply = json.loads(recorded.response)
        if not body.get("stream") or reply.get("error"):
            return web.Response(text=recorded.response, content_type="application/json")
        with_usage = bool((body.get("stream_options") or {}).get("include_usage"))
        events = chat_stream(reply, with_usage) if api == "chat" else responses_stream(reply)
        return web.Response(text=events, content_type="text/event-stream")


def _error(status: int, message: str, as_is: bool = False) -> web.Response:
    error = {"error": {"message": message, "type": "invalid_request_error", "code": None}}
    return web.Response(
        status=status, text=message if as_is else json.dumps(error), content_type="application/json"
    )


@asynccontextmanager
async def metering_endpoint(handler: Handler) -> AsyncIterator[tuple[str, str]]:
    """A base URL and a key that work for one turn of one trial, and die with it."""
    endpoint = _Endpoint(secrets.token_hex(24), handler)
    app = web.Application(client_max_size=MAX_REQUEST_BYTES)
    app.router.add_route("*", "/{path:.*}", endpoint.serve)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/{endpoint.token}/v1", endpoint.token
    finally:
        await runner.cleanup()
