"""The public API: all that a pattern, a suite or a tool imports."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from patternbench.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # On first use, so that `--help` does not wait for the engine to load.
        api = import_module("patternbench.api")
        if name not in (*api.__all__, "__all__"):
            raise AttributeError(f"patternbench has no {name}")
        return getattr(api, name)
