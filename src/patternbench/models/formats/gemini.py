"""Gemini's `generateContent`."""

import json
from collections.abc import Iterator

from patternbench.models.formats._google import GoogleFormat, field, text_in
from patternbench.models.formats._shared import arguments_of, said, tool_call, without_reasoning
from patternbench.models.messages import Echo, Json, Message, Reply, Request, ToolCall
from patternbench.models.quirks import NO_SIGNATURE
from patternbench.models.settings import Model
from patternbench.models.wire import WireFormat
from patternbench.text import as_text

_SAMPLING = {"temperature": "temperature", "top_p": "topP", "max_tokens": "maxOutputTokens"}


class Gemini(GoogleFormat):
    path = "/v1beta/models/{model}:generateContent"

    def write(self, request: Request, model: Model) -> Json:
        body: Json = {"model": model.sent_name, "contents": _contents(request, model)}
        if told := [{"text": one.content} for one in request.messages if one.role == "system"]:
            body["systemInstruction"] = {"parts": told}
        if request.tools:
            body["tools"] = [{"functionDeclarations": list(map(_write_tool, request.tools))}]
        config = {theirs: getattr(model, ours) for ours, theirs in _SAMPLING.items()}
        if request.temperature is not None:
            config["temperature"] = request.temperature
        if request.schema:
            config |= {"responseMimeType": "application/json", "responseJsonSchema": request.schema}
        config = {name: value for name, value in config.items() if value is not None}
        config |= model.extra_body.get("generationConfig", {})
        return body | model.extra_body | {"generationConfig": config}

    def read(self, body: Json, model_name: str) -> Reply | None:
        served_by = str(body.get("modelVersion") or "")
        if (body.get("promptFeedback") or {}).get("blockReason"):
            return Reply(served_by=served_by, finish="content_filter")
        candidate = body["candidates"][0]
        content = candidate.get("content") or {}
        return Reply(
            text=without_reasoning(text_in(content)),
            calls=_calls(content),
            echo=Echo(model_name, content),
            served_by=served_by,
            finish=str(candidate.get("finishReason") or ""),
        )

    def read_request(self, body: Json) -> Request:
        told = text_in(field(body, "systemInstruction"))
        messages = [said("system", told)] if told else []
        messages += [message for content in body["contents"] for message in _read_content(content)]
        declared = (field(group, "functionDeclarations") or [] for group in body.get("tools") or [])
        return Request(messages, [tool for tools in declared for tool in tools])

    def sampling(self, body: Json) -> Json:
        config = field(body, "generationConfig") or {}
        return {ours: config.get(theirs) for ours, theirs in _SAMPLING.items()}

    def stream(self, request: Json, reply: str) -> str | None:
        return f"data: {json.dumps(json.loads(reply))}\n\n" if request.get("stream") else None


FORMAT: WireFormat = Gemini()


def _write_tool(tool: Json) -> Json:
    named = {"name": tool["name"], "description": tool["description"]}
    return named | {"parametersJsonSchema": tool["parameters"]}


def _contents(request: Request, model: Model) -> list[Json]:
    """All the results of one turn's calls go back together, in the order of the calls."""
    contents: list[Json] = []
    waiting: list[ToolCall] = []
    results = {one.call_id: one.content for one in request.messages if one.role == "tool"}
    for message in request.messages:
        if message.role == "user":
            contents.append({"role": "user", "parts": [{"text": message.content}]})
        elif message.role == "assistant":
            contents.append({"role": "model", "parts": _parts(message, model)})
            waiting = list(message.calls)
        elif message.role == "tool" and waiting:
            answers = [{"name": c.name, "response": {"output": results[c.id]}} for c in waiting]
            contents.append({"role": "user", "parts": [{"functionResponse": a} for a in answers]})
            waiting = []
    return contents


def _parts(message: Message, model: Model) -> list[Json]:
    calls = [{"functionCall": {"name": c.name, "args": arguments_of(c)}} for c in message.calls]
    if message.echo and message.echo.model == model.name:  # Its parts carry their signatures.
        repaired, own = iter(calls), message.echo.message["parts"]
        return [part | next(repaired) if "functionCall" in part else part for part in own]
    words = [{"text": message.content}] if message.content or not calls else []
    return [*words, *(call | {"thoughtSignature": NO_SIGNATURE} for call in calls)]


def _calls(content: Json) -> list[ToolCall]:
    made = filter(None, (field(part, "functionCall") for part in content.get("parts") or []))
    return [
        tool_call({"name": one.get("name"), "arguments": one.get("args") or {}}, one.get("id"))
        for one in made
    ]


def _read_content(content: Json) -> Iterator[Message]:
    for part in content.get("parts") or []:
        if result := field(part, "functionResponse"):
            yield said("tool", as_text(result.get("response")), result.get("id"))
    words, calls = said(content.get("role") or "user", text_in(content)), tuple(_calls(content))
    if words.content or calls:
        yield Message(words.role, words.content, calls)
