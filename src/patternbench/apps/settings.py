"""An `[agents.NAME]` table of bench.toml."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from patternbench.models.messages import Json
from patternbench.models.settings import HttpUrl, Settings


class AgentSettings(Settings):
    command: str | None = None
    function: str | Callable[..., Any] | None = None
    """`file.py:name` or, from the Python API, the function itself."""
    url: HttpUrl | None = None
    model: str | None = None
    asks_for: list[str] = []
    """The models that its requests name, where each may be replaced by itself."""
    timeout_s: PositiveFloat = 60
    """For an app, the time without a model call. For a service, the whole answer."""
    stdin: Literal["transcript", "message", "json"] = "transcript"
    """What a command reads."""
    proxy_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """Where a service's model calls come in, once its base URL points there."""
    headers: dict[str, str] = {}
    body: Json = {"input": "{input}"}
    answer_field: str = "answer"

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if sum(map(bool, (self.command, self.function, self.url))) != 1:
            raise ValueError("give one of command, function and url")
        if self.proxy_port and not self.url:
            raise ValueError("proxy_port is for a service, which has a url")
        return self

    @property
    def is_metered(self) -> bool:
        return not self.url or bool(self.proxy_port)
