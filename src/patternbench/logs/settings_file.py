"""The bench.toml of an imported workspace."""

import json
import re
from collections.abc import Sequence

from patternbench.tools.logged import LoggedTool

TASKS, TOOLS, REVIEW = "tasks.jsonl", "tools.json", "review.csv"
_LOOK_UP = (
    "researcher",
    "Looks up what the user's latest message needs.",
    "Look up whatever is needed for the user's latest message, and say what you found.",
)
_PLAN = (
    "planner",
    "Works out what the user's latest message calls for.",
    "Work out what the user's latest message calls for.",
)
_ACT = (
    "agent",
    "Makes any change that is called for, and replies to the user.",
    "Make any change that is called for, and reply to the user.",
)


def render_settings(
    suite: str, instructions: str, tools: Sequence[LoggedTool], steps: int, has_briefs: bool
) -> str:
    lines = [
        f"[limits]\nsteps = {steps} # Enough model calls for the longest logged turn.\n",
        f"[suites.{suite}]",
        f'file = "{TASKS}"',
        f'review = "{REVIEW}"',
        f'logged_tools = "{TOOLS}"' if tools else 'grader = "judge"',
        'answer_format = ""',
    ]
    if has_briefs:
        lines.append('user_column = "user"')
    if instructions:
        lines.append(f"instructions = {_long_text(instructions)}")
    if tools:
        reads, writes = (
            [one.name for one in tools if one.access == kind] for kind in ("read", "write")
        )
        lines.append("\n# A first split of the tools into roles. Change it to your own team.")
        lines += [_role(suite, *(_LOOK_UP if reads else _PLAN), reads), _role(suite, *_ACT, writes)]
    return "\n".join(lines).rstrip() + "\n"


def _role(suite: str, name: str, description: str, instructions: str, tools: list[str]) -> str:
    listed = "".join(f"\n    {json.dumps(tool, ensure_ascii=False)}," for tool in tools)
    return (
        f'[[suites.{suite}.roles]]\nname = "{name}"\ndescription = "{description}"\n'
        f'instructions = "{instructions}"\ntools = [{listed}\n]\n'
    )


def _long_text(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"""', '""\\"')
    escaped = re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", lambda found: f"\\u{ord(found[0]):04x}", escaped)
    return f'"""\n{escaped}\\\n"""'
