"""The Chat Completions format."""

from typing import Any

from patternbench.models.messages import Echo, Json, Message, Reply, Request, ToolCall
from patternbench.models.reading import read_usage, without_reasoning
from patternbench.models.settings import Model
from patternbench.text import as_text, well_formed

PATH = "/chat/completions"
_ECHOED = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
_FAILURES = {
    "length": "truncated",
    "content_filter": "content_filter",
    "model_length": "context_overflow",
}


def write(request: Request, model: Model) -> Json:
    body: Json = {"messages": [_write_message(message, model) for message in request.messages]}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    if request.schema:
        schema = {"name": "reply", "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if model.max_tokens:
        body["max_tokens"] = model.max_tokens
    return body


def _write_message(message: Message, model: Model) -> Json:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
    if not message.calls:
        return {"role": message.role, "content": message.content}
    calls: list[Json] = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": call.valid_text},
        }
        for call in message.calls
    ]
    written = {"role": "assistant", "content": message.content or None, "tool_calls": calls}
    if message.echo and message.echo.model == model.name:
        written |= message.echo.message
        for call, extra in zip(calls, message.echo.calls, strict=True):
            call |= extra
    return written


def read(body: Json, model_name: str) -> Reply:
    choice = body["choices"][0]
    message = choice["message"]
    raw_calls = message.get("tool_calls") or []
    return Reply(
        text=without_reasoning(text_of(message.get("content")) or message.get("refusal") or ""),
        calls=[_read_call(call) for call in raw_calls],
        usage=read_usage(body.get("usage")),
        echo=Echo(model_name, _echoed(message), [_echoed(call) for call in raw_calls]),
        failure=_FAILURES.get(choice.get("finish_reason")),
    )


def text_of(content: Any) -> str:
    """Content is text, null or a list of typed parts."""
    if isinstance(content, list):
        return "".join(
            part.get("text") or part.get("refusal") or ""
            for part in content
            if part.get("type") not in ("thinking", "reasoning")
        )
    return "" if content is None else as_text(content)


def _read_call(call: Json) -> ToolCall:
    function = call["function"]
    arguments = well_formed(as_text(function.get("arguments", "")))
    return ToolCall(str(call.get("id") or ""), str(function.get("name") or "unnamed"), arguments)


def _echoed(fields: Json) -> Json:
    return {key: fields[key] for key in _ECHOED if fields.get(key) is not None}
