"""From results to everything that a user sees."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from patternbench.analysis.results import Results, RunInfo
from patternbench.analysis.summary import Summary, summarise
from patternbench.errors import InputError
from patternbench.reports.markdown import render_markdown
from patternbench.reports.page import render_page
from patternbench.reports.stored import (
    SUMMARY,
    TRACES,
    TraceFile,
    check_writable,
    collect,
    read_info,
    summary_json,
    write_folder,
)
from patternbench.reports.terminal import plain, print_summary
from patternbench.reports.trials_csv import render_csv


def publish(
    summary: Summary, results: Results, traces: TraceFile | None, out: Path, text: bool = True
) -> None:
    """For a new run, or a new view of one: `out` gets all that reporting it again needs."""
    whole = traces is not None and text
    if not whole:
        refuse_to_overwrite_a_run(out)
    files = report_files(summary, results, traces, text)
    if whole:
        files["trials.csv"] = render_csv(results.trials).encode()
    deliver(summary, files, traces if whole else None, out)


def report_files(
    summary: Summary, results: Results, traces: TraceFile | None, text: bool = True
) -> dict[str, bytes]:
    return {
        "report.md": render_markdown(summary).encode(),
        "report.html": render_page(summary, results, traces, text),
        SUMMARY: summary_json(summary),
    }


def refuse_to_overwrite_a_run(out: Path) -> None:
    if (out / TRACES).exists():
        raise InputError(f"{out} holds a run, which this would overwrite. Choose another --out.")


def deliver(
    summary: Summary,
    files: Mapping[str, bytes],
    traces: TraceFile | None,
    out: Path,
    show: Callable[[Summary, Console], None] = print_summary,
) -> None:
    check_writable(out)
    console = Console()
    try:  # The files come first: printing into a closed pipe ends the process.
        write_folder(out, files, traces)
    finally:
        show(summary, console)
    console.print(plain(f"\nReport: {out / 'report.html'}"), soft_wrap=True)


def report_again(
    run: Path, out: Path, change: Callable[[RunInfo], RunInfo], text: bool = True
) -> None:
    stored = read_info(run)
    with TraceFile(run / TRACES) as traces:
        results = collect(change(stored), traces).results()
        summary = summarise(results)
        if out.resolve() != run.resolve() or not text:
            return publish(summary, results, traces, out, text)
        # In place, the run keeps its own settings, so that nothing is changed for good.
        own_settings = {SUMMARY: summary_json(replace(summary, run=stored))}
        return deliver(summary, report_files(summary, results, traces) | own_settings, None, out)
