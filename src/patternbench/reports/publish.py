"""From results to everything that a user sees."""

from pathlib import Path

from rich.console import Console

from patternbench.analysis.results import Results
from patternbench.analysis.summary import Summary
from patternbench.errors import InputError
from patternbench.reports.markdown import render_markdown
from patternbench.reports.page import render_page
from patternbench.reports.stored import (
    SUMMARY,
    TRACES,
    TraceFile,
    check_writable,
    summary_json,
    write_folder,
)
from patternbench.reports.terminal import plain, print_summary
from patternbench.reports.trials_csv import render_csv


def publish(
    summary: Summary,
    results: Results,
    traces: TraceFile | None,
    out: Path,
    *,
    whole_run: bool = False,
    text: bool = True,
) -> None:
    print_summary(summary, Console())
    write_report(summary, results, traces, out, whole_run=whole_run, text=text)


def write_report(
    summary: Summary,
    results: Results,
    traces: TraceFile | None,
    out: Path,
    *,
    whole_run: bool = False,
    text: bool = True,
) -> None:
    """A `whole_run` also gets trials.csv and the traces, so that it can be reported again."""
    check_writable(out)
    if not whole_run and (out / TRACES).exists():
        raise InputError(f"{out} holds a run, which this would overwrite. Choose another --out.")
    files = {"trials.csv": render_csv(results.trials)} if whole_run else {}
    files["report.md"] = render_markdown(summary)
    files["report.html"] = render_page(summary, results, traces, text)
    files[SUMMARY] = summary_json(summary)
    write_folder(out, files, traces if whole_run else None)
    Console().print(plain(f"\nReport: {out / 'report.html'}"), soft_wrap=True)
