"""The Responses API format, used without server-side state so that a request stands alone."""

from patternbench.models.chat import text_of
from patternbench.models.messages import Echo, Json, Message, Reply, Request, ToolCall
from patternbench.models.reading import read_usage, without_reasoning
from patternbench.models.settings import Model
from patternbench.text import as_text, well_formed

PATH = "/responses"


def write(request: Request, model: Model) -> Json:
    items = [item for message in request.messages for item in _write_items(message, model)]
    body: Json = {"input": items, "store": False, "include": ["reasoning.encrypted_content"]}
    if request.tools:
        body["tools"] = [{"type": "function", "strict": False, **tool} for tool in request.tools]
    if request.schema:
        schema = {"name": "reply", "schema": request.schema, "strict": False}
        body["text"] = {"format": {"type": "json_schema", **schema}}
    if model.max_tokens:
        body["max_output_tokens"] = model.max_tokens
    return body


def _write_items(message: Message, model: Model) -> list[Json]:
    if message.role == "tool":
        result = {"call_id": message.call_id, "output": message.content}
        return [{"type": "function_call_output", **result}]
    calls = [{"call_id": c.id, "name": c.name, "arguments": c.valid_text} for c in message.calls]
    if message.echo and message.echo.model == model.name:
        # Reasoning is accepted only together with the items that followed it, ids and all.
        repaired = iter(calls)
        return [
            item | next(repaired) if item["type"] == "function_call" else item
            for item in message.echo.message["output"]
        ]
    said = [{"role": message.role, "content": message.content}] * bool(message.content or not calls)
    return [*said, *({"type": "function_call", **call} for call in calls)]


def read(body: Json, model_name: str) -> Reply:
    def items(kind: str) -> list[Json]:
        return [item for item in body["output"] if item["type"] == kind]

    failure = None
    if body.get("status") == "incomplete":
        reason = (body.get("incomplete_details") or {}).get("reason")
        failure = "content_filter" if reason == "content_filter" else "truncated"
    return Reply(
        text=without_reasoning("\n".join(text_of(item["content"]) for item in items("message"))),
        calls=[
            ToolCall(
                str(item.get("call_id") or ""),
                item["name"],
                well_formed(as_text(item.get("arguments", ""))),
            )
            for item in items("function_call")
        ],
        usage=read_usage(body.get("usage")),
        echo=Echo(model_name, {"output": body["output"]}),
        failure=failure,
    )
