"""What `import` did, in sentences."""

import shlex

from patternbench.logs.importing import Imported
from patternbench.logs.settings_file import REVIEW, TOOLS
from patternbench.text import plural


def describe_import(done: Imported) -> str:
    rated = f"{done.rated:,} with a reward or a rating" if done.rated else "none with a rating"
    lines = [
        f"Read {plural(done.conversations, 'conversation')}, {rated}.",
        f"Wrote {plural(done.tasks, 'task')} from {done.groups:,} of them to {done.folder}.",
    ]
    if done.skipped:
        lines += ["Skipped:", *(f"  {what}: {count:,}" for what, count in done.skipped.items())]
    if done.without_system_prompt:
        lines.append(
            f"No system prompt was found for {plural(done.without_system_prompt, 'conversation')}. "
            "If your agent has one, add it as `instructions` in bench.toml."
        )
    if done.has_briefs:
        lines.append(
            f"A model wrote each task's brief for a simulated user. Read them in {REVIEW}."
        )
    if done.masked:
        lines.append("Masked: " + ", ".join(f"{kind} {n:,}" for kind, n in done.masked.items()))
    lines += (
        _tools(done)
        if done.tools
        else ["The log has no tool calls, so a judge grades the replies."]
    )
    return "\n".join(
        [
            *lines,
            f"The expectations are unreviewed: they are what the agent did. See {REVIEW}.",
            "Next:",
            f"  cd {shlex.quote(str(done.folder))}",
            "  patternbench run --record --model NAME --limit 20",
        ]
    )


def _tools(done: Imported) -> list[str]:
    lines = []
    for access in ("write", "read"):
        if names := [tool.name for tool in done.tools if tool.access == access]:
            lines.append(f"Tools that {access}, going by their names: {', '.join(names)}.")
    if done.inferred_schemas:
        lines.append(
            f"The schemas of {plural(done.inferred_schemas, 'tool')} are inferred from calls."
        )
    return [*lines, f"Check these in {TOOLS}."]
