"""From log files to the files of a workspace."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from patternbench.errors import InputError
from patternbench.files import check_writable, digest, replacing, write_file
from patternbench.logs.files import log_files, values_in
from patternbench.logs.masking import Mask
from patternbench.logs.records import Conversation, conversations_in
from patternbench.logs.review import render_review, review_row
from patternbench.logs.selection import Selection
from patternbench.logs.settings_file import REVIEW, TASKS, TOOLS, render_settings
from patternbench.logs.tasks import Point, instructions_of, points_of, whole_conversation
from patternbench.logs.tools import ToolBook
from patternbench.text import as_text
from patternbench.tools.logged import LoggedTool
from patternbench.trials.trial import Limits

SETTINGS, SUITE = "bench.toml", "logs"
_SPARE_STEPS = 3

BriefWriter = Callable[[Collection[str]], Mapping[str, str]]
"""From transcripts to the brief of each."""


@dataclass(frozen=True, kw_only=True)
class Imported:
    folder: Path
    conversations: int
    rated: int
    without_system_prompt: int
    tasks: int
    groups: int
    tools: Sequence[LoggedTool]
    inferred_schemas: int
    masked: dict[str, int]
    skipped: dict[str, int]
    has_briefs: bool


def import_into(
    folder: Path,
    logs: Sequence[Path],
    sample: int | None,
    masks: bool,
    write_briefs: BriefWriter | None,
) -> Imported:
    check_writable(folder)
    if taken := [name for name in (SETTINGS, TASKS, TOOLS, REVIEW) if (folder / name).exists()]:
        raise InputError(
            f"{folder / taken[0]} exists, and may hold your edits. Choose another --out."
        )
    skipped: Counter[str] = Counter()
    with TemporaryFile() as spool:
        selection = Selection(spool, skipped, (book := ToolBook()).read)
        for path in (file for log in logs for file in log_files(log)):
            selection.read(_conversations(path, skipped))
        chosen, mask = selection.choose(sample), Mask()
        prompts = Counter(_survey(one, mask) for one in selection.conversations(chosen))
        hide: Callable[[Any], Any] = mask if masks else lambda value: value
        tools = book.tools() if book.has_calls else []
        tools = [LoggedTool(**hide(tool.model_dump())) for tool in tools]
        writes = {tool.name for tool in tools if tool.access == "write"} if tools else None
        split = partial(
            whole_conversation if write_briefs else points_of, writes=writes, skipped=skipped
        )
        points = _points(selection.conversations(chosen), split, len(prompts) > 1, hide)
        if write_briefs:
            points = _with_briefs(list(points), write_briefs, skipped)
        reviews, groups, most_calls = _write_tasks(folder / TASKS, points, skipped)
        shared = instructions_of(next(selection.conversations(chosen))) if len(prompts) == 1 else ""
    if tools:
        listed = [tool.model_dump(exclude_none=True) for tool in tools]
        write_file(
            folder / TOOLS, json.dumps(listed, indent=2, ensure_ascii=False).encode() + b"\n"
        )
    write_file(folder / REVIEW, render_review(reviews))
    steps = max(Limits().steps, most_calls + _SPARE_STEPS)
    settings = render_settings(SUITE, hide(shared), tools, steps, bool(write_briefs))
    write_file(folder / SETTINGS, settings.encode())
    return Imported(
        folder=folder,
        conversations=selection.found,
        rated=selection.rated,
        without_system_prompt=prompts[digest("")],
        tasks=len(reviews),
        groups=groups,
        tools=tools,
        inferred_schemas=book.inferred,
        masked={kind: len(found) for kind, found in mask.seen.items() if found and masks},
        skipped=dict(+skipped),
        has_briefs=bool(write_briefs),
    )


def _conversations(path: Path, skipped: Counter[str]) -> Iterator[Conversation]:
    for value in values_in(path, skipped):
        try:
            found = list(conversations_in(value))
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            skipped["records of a shape that cannot be read"] += 1
        else:
            skipped["records with no conversation"] += not found
            yield from found


def _survey(conversation: Conversation, mask: Mask) -> str:
    """Learns its phone numbers. Returns a digest of its system prompt."""
    mask.learn(conversation.id)
    for message in conversation.messages:
        mask.learn(message.text)
    return digest(instructions_of(conversation))


def _points(
    conversations: Iterable[Conversation],
    split: Callable[[Conversation], Iterator[Point]],
    has_own_prompts: bool,
    hide: Callable[[Any], Any],
) -> Iterator[tuple[str, Point]]:
    """Masked, each with the name of its conversation."""
    for one in conversations:
        group = re.sub(r"\s+", " ", hide(one.id))[:80] or digest(
            as_text([m.text for m in one.messages]), 10
        )
        system = {"system": instructions_of(one)} if has_own_prompts else {}
        for point in split(one):
            yield group, replace(point, row=hide(point.row | system), reply=hide(point.reply))


def _with_briefs(
    points: list[tuple[str, Point]], write_briefs: BriefWriter, skipped: Counter[str]
) -> Iterator[tuple[str, Point]]:
    briefs = write_briefs({point.row["user"] for _, point in points}) if points else {}
    for group, point in points:
        if brief := briefs.get(point.row["user"]):
            yield group, replace(point, row=point.row | {"user": brief})
        else:
            skipped["conversations for which the model wrote no brief"] += 1


def _write_tasks(
    path: Path, points: Iterable[tuple[str, Point]], skipped: Counter[str]
) -> tuple[list[list[str]], int, int]:
    """Returns the rows for a review, the number of groups, and the most calls in one turn."""
    asked: set[str] = set()
    ids: Counter[str] = Counter()
    reviews, groups, most_calls = [], set(), 0
    with replacing(path) as file:
        for group, point in points:
            said = [[one["role"], one["content"]] for one in point.row["history"]]
            opening = [point.row.get(part) for part in ("system", "input", "user")]
            if (key := digest(as_text([said, opening]))) in asked:
                skipped["turns that repeat an earlier task"] += 1
                continue
            asked.add(key)
            ids[id := group + point.suffix] += 1
            id += f"-{ids[id]}" if ids[id] > 1 else ""
            file.write(as_text({"id": id, "group": group} | point.row).encode() + b"\n")
            reviews.append(review_row(id, point))
            groups.add(group)
            most_calls = max(most_calls, point.calls)
        if not reviews:
            why = "; ".join(f"{what}: {count:,}" for what, count in (+skipped).items())
            raise InputError(
                f"No task could be made. Skipped: {why or 'nothing, since the log is empty'}. "
                "See docs/logs.md for the formats that are read."
            )
    return reviews, len(groups), most_calls
