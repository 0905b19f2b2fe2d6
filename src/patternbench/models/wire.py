"""From a request to a body, and from a recorded answer to a reply, for either API."""

import json
from dataclasses import replace

from patternbench.models import chat, responses
from patternbench.models.faults import request_failure
from patternbench.models.messages import Json, Reply, Request, Usage
from patternbench.models.settings import Api, Model

PATHS: dict[Api, str] = {"chat": chat.PATH, "responses": responses.PATH}
TOO_LARGE = 598
"""The status under which a reply past the size limit is recorded, without its body."""


def write(request: Request, model: Model) -> Json:
    body = (chat.write if model.api == "chat" else responses.write)(request, model)
    temperature = model.temperature if request.temperature is None else request.temperature
    if temperature is not None:
        body["temperature"] = temperature
    if model.top_p is not None:
        body["top_p"] = model.top_p
    return {"model": model.sent_name} | body | model.extra_body


def read(status: int, text: str, api: Api, model_name: str) -> Reply | None:
    """None when the answer is the endpoint's own failure, whatever its status says."""
    if status == TOO_LARGE:
        return Reply(text=text, failure="reply_too_large")
    if status == 200 and (reply := _read_body(text, api, model_name)):
        return reply
    if failure := request_failure(status, text):
        # A refused request costs nothing. A broken tool call was written, at a cost not told.
        usage = Usage() if failure == "bad_tool_call" else Usage(0, 0, 0)
        return Reply(text=text, failure=failure, usage=usage, is_error=True)
    return None


def _read_body(text: str, api: Api, model_name: str) -> Reply | None:
    try:
        body = json.loads(text)
        if body.get("error") or body.get("status") == "failed":
            return None
        if api == "chat" and body["choices"][0].get("finish_reason") == "error":
            return None
        reply = (chat.read if api == "chat" else responses.read)(body, model_name)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if reply.usage.output == 0 and (reply.text or reply.calls):  # Then it was not counted.
        reply.usage = replace(reply.usage, output=None)
    reply.served_by = str(body.get("model") or "")
    return reply
