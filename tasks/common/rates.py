"""Rates that several suites report."""

from collections.abc import Callable

from patternbench import Attempt


def invention_rate(
    invents: Callable[[Attempt], bool],
) -> dict[str, Callable[[Attempt], bool | None]]:
    """A trial with no reply is left out, or failing would pass for being truthful."""
    return {"invented a fact": lambda attempt: invents(attempt) if attempt.answer else None}
