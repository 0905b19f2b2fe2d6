"""A scripted OpenAI-compatible server on loopback. It counts what it serves."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    method: str
    path: str
    headers: dict
    body: dict

    @property
    def messages(self):
        given = self.body.get("messages") or self.body["input"]
        return [{"role": "user", "content": given}] if isinstance(given, str) else given

    @property
    def system(self):
        first = self.messages[0]
        return self.body.get("instructions") or (
            first["content"] if first["role"] == "system" else ""
        )

    @property
    def user(self):
        return self.messages[self._last_user]["content"]

    @property
    def results(self):
        """The tool results since the user last spoke."""
        since = self.messages[self._last_user :]
        return [
            m.get("output", m.get("content"))
            for m in since
            if "output" in m or m.get("role") == "tool"
        ]

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def _last_user(self):
        return max(i for i, message in enumerate(self.messages) if message.get("role") == "user")


@dataclass
class Say:
    text: str | None = None
    calls: list = field(default_factory=list)
    finish: str | None = None
    delay: float = 0
    message: dict = field(default_factory=dict)
    body: dict = field(default_factory=dict)


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


DROP = object()


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


def error(status, message, **fields):
    return Raw(status, {"error": {"message": message, **fields}})


def in_turn(*replies):
    """These replies in order, and the last one from then on."""
    queue = list(replies)
    return lambda asked: queue.pop(0) if len(queue) > 1 else queue[0]


def cooperative(answer="Answer: 42"):
    """Follows each pattern's protocol through the default team, and then gives this answer."""

    def script(asked):
        if asked.schema:
            return '{"best": 1}'
        asks = [name for name in asked.tools if name.startswith("ask_")]
        if len(asked.results) < len(asks):
            return call(asks[len(asked.results)], task="Do your part.")
        if asks:
            return call("forward", worker=asks[-1].removeprefix("ask_"))
        route = ["transfer_to_solver", "transfer_to_checker"][len(asked.results) :]
        if route and route[0] in asked.tools:
            return call(route[0], note="Over to you.")
        return answer(asked) if callable(answer) else answer

    return script


class Loopback:
    def __init__(self):
        self.script = cooperative()
        self.asked = []
        self.served = []
        self.calls = self.input_tokens = self.output_tokens = self.busy = self.most_busy = 0
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.script = lambda asked: DROP
        self._http.shutdown()
        self._http.server_close()

    def respond(self, asked):
        with self._lock:
            self.asked.append(asked)
            number = len(self.asked)
            self.busy += 1
            self.most_busy = max(self.most_busy, self.busy)
        reply = self.script(asked)
        reply = Say(reply) if isinstance(reply, str) else reply
        time.sleep(getattr(reply, "delay", 0))
        with self._lock:
            self.busy -= 1
            if not isinstance(reply, Say):
                return reply
            input, output = len(json.dumps(asked.body)) // 4, 5 + len(reply.text or "") // 4
            self.calls += 1
            self.served.append((asked.body.get("model"), input, output))
            self.input_tokens += input
            self.output_tokens += output
        write = {"responses": _response, "messages": _message}.get(
            asked.path.rpartition("/")[2], _completion
        )
        body = {"id": f"reply{number}", "model": asked.body.get("model")}
        return Raw(200, body | write(reply, number, input, output) | reply.body)


def _completion(reply, number, input, output):
    message = {"role": "assistant", "content": reply.text}
    if reply.calls:
        message["tool_calls"] = [
            {
                "id": f"id_{number}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(reply.calls)
        ]
    finish = reply.finish or ("tool_calls" if reply.calls else "stop")
    return {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message | reply.message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": input,
            "completion_tokens": output,
            "total_tokens": input + output,
        },
    }


def _response(reply, number, input, output):
    items = [
        {
            "type": "function_call",
            "id": f"fc_{number}_{index}",
            "call_id": f"id_{number}_{index}",
            "name": name,
            "arguments": json.dumps(arguments),
        }
        for index, (name, arguments) in enumerate(reply.calls)
    ]
    if reply.text is not None:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        items.append(message | {"status": "completed", "content": content})
    return {
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "output": [*reply.message.get("before", []), *items],
        "usage": {"input_tokens": input, "output_tokens": output, "total_tokens": input + output},
    }


def _message(reply, number, input, output):
    blocks = [{"type": "text", "text": reply.text}] if reply.text is not None else []
    blocks += [
        {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(reply.calls)
    ]
    return {
        "type": "message",
        "role": "assistant",
        "content": [*reply.message.get("before", []), *blocks],
        "stop_reason": reply.finish or ("tool_use" if reply.calls else "end_turn"),
        "usage": {"input_tokens": input, "output_tokens": output},
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, address):
        with suppress(ConnectionError):  # A client that was killed is no error of the server's.
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.owner.respond(
            Asked(self.command, self.path, headers, json.loads(data or "{}"))
        )
        if reply is DROP:
            self.close_connection = True
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"content-type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_DELETE = do_POST

    def log_message(self, *arguments):
        pass
