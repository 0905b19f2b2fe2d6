"""A loopback endpoint for benchmarks. It answers after a set delay, and keeps count."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import urlopen

from aiohttp import web


def reply_to(body):
    """Just enough protocol to take every pattern to its end."""
    messages = body["messages"]
    last_user = max(i for i, message in enumerate(messages) if message["role"] == "user")
    done = sum(message["role"] == "tool" for message in messages[last_user:])
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    if schema := body.get("response_format"):
        return {"content": '{"best": 1}' if "best" in str(schema) else '{"order_id": "1"}'}
    steps = [(name, {"task": "Go."}) for name in tools if name.startswith("ask_")]
    steps += [("get_order", {"order_id": "1"})] * 3 * ("get_order" in tools)
    if done >= len(steps):
        return {"content": "Answer: 42"}
    function = {"name": steps[done][0], "arguments": json.dumps(steps[done][1])}
    return {
        "content": None,
        "tool_calls": [{"id": f"c{done}", "type": "function", "function": function}],
    }


async def serve(delay):
    spans = []

    async def complete(request):
        began = time.monotonic()
        message = {"role": "assistant", **reply_to(await request.json())}
        if delay:
            await asyncio.sleep(delay)
        spans.append((began, time.monotonic()))
        tokens = request.content_length // 4
        return web.json_response(
            {
                "id": f"reply{len(spans)}",
                "object": "chat.completion",
                "created": 0,
                "model": "m",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": tokens,
                    "completion_tokens": 5,
                    "total_tokens": tokens + 5,
                },
            }
        )

    async def take_spans(request):
        taken, spans[:] = spans[:], []
        return web.json_response(taken)

    app = web.Application(client_max_size=10**8)
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/spans", take_spans)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}/v1", flush=True)
    await asyncio.Event().wait()


@contextmanager
def endpoint(delay=0.0):
    with subprocess.Popen(
        [sys.executable, __file__, str(delay)], stdout=subprocess.PIPE
    ) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.kill()


def calls_since_last_asked(url):
    """When each began and ended."""
    return json.load(urlopen(f"{url}/spans"))


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
