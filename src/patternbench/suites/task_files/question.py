"""Which columns make up a task's input, and the text that they make."""

from dataclasses import dataclass, field
from typing import Any

from patternbench.errors import Failure, InputError
from patternbench.suites.tables.table import Cells, column_name
from patternbench.suites.task_files import names
from patternbench.suites.task_files.chat import Chat, read_chat
from patternbench.suites.task_files.columns import Columns, is_filled, parsed
from patternbench.suites.task_files.passages import as_passage
from patternbench.templates import Text
from patternbench.text import listing

_REMEDY = "Name one with --input-column, or join several with --input-template."
_MOSTLY = 0.9
_FIRST = (*names.HEADINGS, "table_title")


@dataclass
class Parts:
    """The question, and the columns that are sent before it."""

    question: str
    before: list[str] = field(default_factory=list)
    withheld: set[str] = field(default_factory=set)
    """Keys inside those columns."""
    adds_options = True

    def compose(self, cells: Cells) -> Chat:
        cell = cells.get(self.question)
        chat = read_chat(parsed(cell) if self.question in names.CHATS else cell)
        if (
            self.question
            and chat.turns
            and (self.before or names.LABELLED.fullmatch(self.question))
        ):
            parts = [
                _labelled(name, as_passage(parsed(cells.get(name)), self.withheld))
                for name in self.before
            ]
            parts.append(_labelled(self.question, chat.turns[0]))
            chat.turns[0] = "\n\n".join(filter(None, parts))
        return chat


def _labelled(name: str, text: str) -> str:
    is_labelled = names.LABELLED.fullmatch(name) or name in (*names.HEADINGS, "conclusion")
    return f"{name.replace('_', ' ').capitalize()}: {text}" if text and is_labelled else text


class Template:
    def __init__(self, source: str, columns: Columns) -> None:
        try:
            self._text = Text(source)
        except ValueError as error:
            raise InputError(f"--input-template: {error}.") from None
        variables = dict.fromkeys(read[0] for read in self._text.reads())
        if not variables:
            raise columns.question("--input-template uses no column", "Write one as {{ name }}.")
        self.adds_options = False
        self.columns = {name: _variable(columns, name) for name in variables}

    def compose(self, cells: Cells) -> Chat:
        values: dict[str, Any] = {
            name: parsed(cells.get(one)) for name, one in self.columns.items()
        }
        try:
            text = self._text.render({k: "" if v is None else v for k, v in values.items()})
        except Failure as failure:
            raise ValueError(f"--input-template: {failure}".rstrip(".")) from None
        return Chat([text])


def _variable(columns: Columns, name: str) -> str:
    if column_name(name) not in columns.table.columns:
        raise columns.question(f"--input-template reads '{name}', which is no column", "")
    return column_name(name)


def choose_question(columns: Columns) -> str:
    found = _distinct(columns, columns.free(names.QUESTION))
    if len(found) > 1 and (asks := [name for name in found if name in names.ASKS]):
        found = [name for name in found if name in asks or name not in ("text", "input")]
    if len(found) > 1:
        found = ["input"] if "input" in found else [n for n in found if n not in names.TOLD]
    found = found or _distinct(columns, _unusual_questions(columns))
    if len(found) > 1:
        raise columns.question(f"{listing(found)} could each be the input column", _REMEDY)
    if not found and (
        empty := [name for name in names.QUESTION if columns.fates.get(name) == "empty"]
    ):
        raise columns.question(f"the column '{empty[0]}' is empty", _REMEDY)
    if not found:
        raise columns.question("no column is named like the input", _REMEDY)
    return found[0]


def _unusual_questions(columns: Columns) -> list[str]:
    if columns.free(["premises"]) and (conclusion := columns.free(["conclusion"])):
        return conclusion
    if pair := columns.free(names.LABELLED):
        return pair[-1:]
    likely = [
        name
        for name in columns.free(names.LIKELY_QUESTION)
        if not names.GIVES_IT_AWAY.search(name) and not names.NOTES.search(name)
    ]
    return (
        [name for name in likely if not columns.is_tag(name)]
        or columns.free(names.CONTEXT)
        or columns.free(("description", "comment"))
        or columns.free(names.HEADINGS)
    )


def _distinct(columns: Columns, found: list[str]) -> list[str]:
    """Without any that another holds already. `input` is the one to keep of two that are equal."""
    kept = sorted(found, key=lambda name: name != "input")
    for name in reversed(kept.copy()):
        if any(is_inside(columns, name, other) for other in kept if other != name):
            kept.remove(name)
    return kept


def is_inside(columns: Columns, part: str, whole: str) -> bool:
    """Whether one column only repeats a piece of another."""

    def plain(value: Any) -> str:
        chat = value if not isinstance(value, list) else [_said(item) for item in value]
        return "".join(as_passage(chat, set()).casefold().split())

    rows = [row for _, row in columns.table.rows[:500] if is_filled(row.get(part))]
    inside = sum((plain(row[part]) or "\0") in plain(row.get(whole)) for row in rows)
    return bool(rows) and inside >= len(rows) * _MOSTLY


def _said(item: Any) -> Any:
    return item.get("content", item) if isinstance(item, dict) else item


def parts_of(columns: Columns, question: str, is_named: bool) -> Parts:
    """Takes the columns that belong to the question."""
    subjects = () if is_named else ("input", "text")
    passages = [
        name
        for name in columns.free()
        if (names.CONTEXT.fullmatch(name) or name in subjects)
        and not _only_names_one(columns, name)
    ]
    before = [*columns.free(names.TOLD), *columns.free(names.LABELLED), *passages]
    if not passages and question not in ("input", "prompt", *names.ASKS, *names.CHATS):
        before += [name for name in columns.free(names.HEADINGS) if not columns.is_tag(name)]
    repeated = [name for name in before if is_inside(columns, name, question)]
    columns.take(repeated, "already in the input")
    before = _distinct(columns, [name for name in before if name not in repeated])
    order = columns.table.columns
    before.sort(key=lambda name: (name not in names.TOLD, name not in _FIRST, order.index(name)))
    return Parts(question, columns.take(before, "sent before the question"))


def _only_names_one(columns: Columns, name: str) -> bool:
    """As `context: web` or `document: report.pdf` do."""
    is_text = all(isinstance(cell, str) for cell in columns.values(name))
    return is_text and columns.words(name) < 2
