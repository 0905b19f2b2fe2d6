"""Reading the requests of an app that we did not write."""

from typing import Any

from patternbench.models.chat import text_of
from patternbench.models.messages import Json, Message, Request, ToolCall
from patternbench.text import as_text, well_formed

TRANSPORT_FIELDS = ("stream", "stream_options")
_LABELS = ("user", "metadata", "prompt_cache_key", "safety_identifier")
_IDS = ("id", "call_id", "tool_call_id")


def identity(body: Json) -> Json:
    """The request without what differs from run to run: random ids, and the order of tools."""
    numbers: dict[str, str] = {}

    def renumbered(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: renumbered(value[name], name) for name in sorted(value)}
        if isinstance(value, list):
            return [renumbered(item) for item in value]
        if key in _IDS and isinstance(value, str):
            return numbers.setdefault(value, f"id{len(numbers)}")
        return value

    same = {key: value for key, value in body.items() if key not in _LABELS}
    for key in same.keys() & {"messages", "input"}:
        same[key] = renumbered(same[key])
    if same.get("tools"):
        same["tools"] = sorted(
            same["tools"], key=lambda tool: as_text(_definition(tool).get("name"))
        )
    return same


def _definition(tool: Json) -> Json:
    definition: Json = tool.get("function", tool)
    return definition


def as_request(body: Json) -> Request:
    """For the trace. Either API's history becomes our own messages."""
    items = body.get("messages") or body.get("input") or []
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    if body.get("instructions"):
        items = [{"role": "system", "content": body["instructions"]}, *items]
    messages = [_message(item) for item in items if item.get("type") != "reasoning"]
    return Request(messages, [_definition(tool) for tool in body.get("tools") or []])


def _message(item: Json) -> Message:
    text = well_formed(text_of(item.get("content", item.get("output"))))
    if item.get("role") in ("system", "developer"):
        return Message("system", text)
    if item.get("role") == "tool" or "output" in item:
        return Message("tool", text)
    if item.get("role") == "user":
        return Message("user", text)
    calls = [item] if "arguments" in item else map(_definition, item.get("tool_calls") or [])
    made = (ToolCall("", str(c.get("name")), as_text(c.get("arguments", ""))) for c in calls)
    return Message("assistant", text, tuple(made))
