"""The cassette file: vcrpy's JSON format, with our extras under one key of each response."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.client import responses as status_names
from pathlib import Path

import orjson

from patternbench.errors import InputError
from patternbench.files import digest
from patternbench.models.messages import Json

FORMAT = 1


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(slots=True)
class Recorded:
    """One call as it went over the wire. No header is kept, so none can leak."""

    url: str
    request: str
    status: int
    response: str
    seconds: float
    refused: list[str] = field(default_factory=list)
    """Fields that the server would not take, and that `request` therefore lacks."""
    start: float = 0
    """For an outside app: when the call began, along the critical path of its turn."""
    time: str = field(default_factory=_now)
    place: str = ""
    request_hash: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.place, self.request_hash


def dump(calls: Iterable[Recorded]) -> bytes:
    interactions = [_interaction(call) for call in sorted(calls, key=lambda call: call.key)]
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps({"version": 1, "interactions": interactions}, option=options)


def _interaction(call: Recorded) -> Json:
    return {
        "request": {"method": "POST", "uri": call.url, "body": call.request, "headers": {}},
        "response": {
            "status": {"code": call.status, "message": status_names.get(call.status, "Error")},
            "headers": {"content-type": ["application/json"]},
            "body": {"string": call.response},
            "patternbench": {
                "format": FORMAT,
                "place": call.place,
                "request_hash": call.request_hash,
                "response_hash": digest(call.response, 8),
                "start": call.start,
                "seconds": call.seconds,
                "time": call.time,
                "refused": call.refused,
            },
        },
    }


def load(path: Path) -> list[Recorded]:
    calls: list[Recorded] = []
    try:
        for interaction in orjson.loads(path.read_bytes())["interactions"]:
            calls.append(_recorded(interaction, path))
    except orjson.JSONDecodeError as error:
        raise _damaged(path, f"line {error.lineno}: {error.msg}") from None
    except (LookupError, TypeError, ValueError) as error:
        problem = f"no field {error}" if isinstance(error, KeyError) else str(error)
        raise _damaged(path, f"interaction {len(calls) + 1}: {problem}") from None
    return calls


def _recorded(interaction: Json, path: Path) -> Recorded:
    request, response = interaction["request"], interaction["response"]
    extras = response["patternbench"]
    if extras["format"] != FORMAT:
        raise InputError(f"{path} has cassette format {extras['format']}. Upgrade patternbench.")
    if digest(response["body"]["string"], 8) != extras["response_hash"]:
        raise ValueError("the reply is not the one that was recorded")
    datetime.fromisoformat(extras["time"])
    return Recorded(
        url=request["uri"],
        request=request["body"],
        status=int(response["status"]["code"]),
        response=response["body"]["string"],
        seconds=float(extras["seconds"]),
        start=float(extras["start"]),
        refused=extras["refused"],
        time=extras["time"],
        place=extras["place"],
        request_hash=extras["request_hash"],
    )


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(
        f"The cassette {path} is damaged, {problem}. Restore it, or delete it and record again."
    )
