"""The parts of a reply that both APIs share, in the many ways that servers send them."""

from typing import Any

from patternbench.models.messages import Usage
from patternbench.text import well_formed


def read_usage(usage: Any) -> Usage:
    input = _count(usage, "prompt_tokens", "input_tokens")
    output = _count(usage, "completion_tokens", "output_tokens")
    if not input:  # No request is empty: the server is not counting.
        return Usage(output=output or None)
    if total := _count(usage, "total_tokens"):
        output = max(output or 0, total - input)  # Hidden reasoning shows only in the total.
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    cached = _count(details, "cached_tokens")
    if not cached and "prompt_cache_hit_tokens" in usage:
        cached = _count(usage, "prompt_cache_hit_tokens")
    return Usage(input, output, cached and min(cached, input))


def _count(fields: Any, *names: str) -> int | None:
    if isinstance(fields, dict):
        for name in names:
            if isinstance(value := fields.get(name), int | float) and 0 <= value < 2**40:
                return int(value)
    return None


def without_reasoning(text: str) -> str:
    """Some templates open `<think>` in the prompt, and a cut-off reply never closes it."""
    answer = text.rpartition("</think>")[2].strip()
    return "" if answer.startswith("<think>") else well_formed(answer)
