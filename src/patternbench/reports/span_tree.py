"""`show`: one trial's spans, as an indented tree."""

from collections.abc import Iterator

from rich.text import Text
from rich.tree import Tree

from patternbench.reports import units
from patternbench.reports.terminal import plain
from patternbench.results.trace import COMPLETED, Span, Trace, calls_in
from patternbench.text import plural, shorten

_GRADES = {True: "passed", False: "failed", None: "not graded"}


def span_tree(trace: Trace, full: bool) -> Tree:
    """`full` adds every prompt, and cuts nothing short."""

    def field(label: str, text: str, style: str = "") -> Iterator[Text]:
        if text:
            yield Text.assemble(
                (f"{label}: ", "dim"), plain(text if full else _brief(text, label), style)
            )

    def add(parent: Tree, span: Span) -> None:
        lines = [_heading(span), *field("in", span.input)]
        for key in span.call.prompt if span.call and full else []:
            lines += field(trace.passages[key].role, trace.passages[key].text)
        lines += [*field("out", span.output), *field("error", span.error, "red")]
        node = parent.add(Text("\n").join(lines))
        for child in span.children:
            add(node, child)

    title = f"{trace.suite} / {trace.task} / {trace.pattern} / repeat {trace.repeat}"
    result = _GRADES[trace.success] + ("" if trace.outcome == COMPLETED else f" ({trace.outcome})")
    lines = [plain(f"{title}: {result}", "bold"), *field("expected", trace.expected)]
    lines += [*field("error", trace.error, "red"), *field("the user", trace.user_fault, "red")]
    lines += [plain(f"{'✓' if ok else '✗'} {name}") for name, ok in trace.checks.items()]
    tree = Tree(Text("\n").join(lines), guide_style="dim")
    for span in [*trace.turns, *trace.asides()]:
        add(tree, span)
    return tree


def _brief(text: str, label: str) -> str:
    brief = shorten(text, 400)
    if (
        label == "error" and brief.endswith("…") and "\n" in text
    ):  # A traceback names its cause last.
        last = text.strip().rpartition("\n")[2]
        return f"{shorten(text, 150)}\n{shorten(last, 400)}"
    return brief


def _heading(span: Span) -> Text:
    facts = [units.seconds(span.end - span.start)]
    if usages := [call.meter.usage for call in calls_in(span.walk())]:
        if span.kind != "model":
            facts.append(plural(len(usages), "call"))
        if any(usage.input is None or usage.output is None for usage in usages):
            facts.append("tokens unknown")
        else:
            input, output = sum(u.input or 0 for u in usages), sum(u.output or 0 for u in usages)
            facts.append(f"{input:,} tokens in, {output:,} out")
    facts += span.marks
    if span.outcome != COMPLETED:
        facts.append(span.outcome)
    if span.passed is not None:
        facts.append("right" if span.passed else "wrong")
    name = plain(span.name, "bold cyan" if span.children else "bold")
    return Text.assemble((f"{span.kind} ", "dim"), name, plain(f"  {', '.join(facts)}", "dim"))
