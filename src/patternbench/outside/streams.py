"""A whole reply as the stream that an app asked for.

The endpoint is always asked for a whole reply: that has its usage, and is what a cassette holds.
"""

import json
from collections.abc import Iterator

from patternbench.models.messages import Json
from patternbench.text import as_text


def chat_stream(reply: Json, with_usage: bool) -> str:
    head = {key: value for key, value in reply.items() if key not in ("choices", "usage")}
    head["object"] = "chat.completion.chunk"
    chunks = []
    for index, choice in enumerate(reply["choices"]):
        delta = {"role": "assistant", **choice["message"]}
        if calls := delta.pop("tool_calls", None):
            delta["tool_calls"] = [_call_delta(number, call) for number, call in enumerate(calls)]
        for part, reason in ((delta, None), ({}, choice.get("finish_reason") or "stop")):
            chunks.append(
                head | {"choices": [{"index": index, "delta": part, "finish_reason": reason}]}
            )
    if with_usage:
        chunks.append(head | {"choices": [], "usage": reply.get("usage")})
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def _call_delta(index: int, call: Json) -> Json:
    function = call["function"] | {"arguments": as_text(call["function"].get("arguments", ""))}
    return call | {"index": index, "function": function}


def responses_stream(reply: Json) -> str:
    return "".join(
        f"event: response.{kind}\n"
        f"data: {json.dumps({'type': f'response.{kind}', 'sequence_number': number, **fields})}\n\n"
        for number, (kind, fields) in enumerate(_events(reply))
    )


def _events(reply: Json) -> Iterator[tuple[str, Json]]:
    begun: Json = {"response": reply | {"status": "in_progress", "output": [], "usage": None}}
    yield from (("created", begun), ("in_progress", begun))
    for index, item in enumerate(reply["output"]):
        at = {"output_index": index, "item_id": item.get("id", "")}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(
            item["type"], {}
        )
        yield "output_item.added", {"output_index": index, "item": item | empty}
        if item["type"] == "function_call":
            yield "function_call_arguments.delta", at | {"delta": item["arguments"]}
            whole = {"arguments": item["arguments"], "name": item["name"]}
            yield "function_call_arguments.done", at | whole
        for number, part in enumerate(item["content"] if item["type"] == "message" else []):
            yield from _part_events(at | {"content_index": number}, part)
        yield "output_item.done", {"output_index": index, "item": item}
    yield "incomplete" if reply.get("status") == "incomplete" else "completed", {"response": reply}


def _part_events(at: Json, part: Json) -> Iterator[tuple[str, Json]]:
    is_text = part["type"] == "output_text"
    yield "content_part.added", at | {"part": part | {"text": ""} if is_text else part}
    if is_text:
        yield "output_text.delta", at | {"delta": part["text"], "logprobs": []}
        yield "output_text.done", at | {"text": part["text"], "logprobs": []}
    yield "content_part.done", at | {"part": part}
