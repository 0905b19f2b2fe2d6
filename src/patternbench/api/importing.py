"""`import_logs` and `export`: from logs to a workspace, and from a run to a viewer."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, Unpack

from patternbench.api.background import Driver, in_background
from patternbench.api.briefs import write_briefs
from patternbench.api.reporting import results_in
from patternbench.api.result import Folder, Result
from patternbench.errors import InputError, resumable
from patternbench.files import replacing
from patternbench.logs.importing import Imported, import_into
from patternbench.reports.imported import describe_import
from patternbench.reports.otlp import write_otlp
from patternbench.reports.own_files import check_replaceable
from patternbench.results.folder import SUMMARY
from patternbench.runner.options import check_names


@dataclass(frozen=True, kw_only=True, repr=False)
class Import(Imported):
    def __repr__(self) -> str:
        return describe_import(self)


class BriefOptions(TypedDict, total=False):
    model: str | None
    base_url: str | None
    record: bool
    max_calls: int | None
    max_cost: float | None


def import_logs(
    logs: Folder | Iterable[Folder],
    out: Folder,
    *,
    sample: int | None = None,
    mask: bool = True,
    briefs: bool = False,
    **options: Unpack[BriefOptions],
) -> Import:
    """Writes a workspace with the tasks, tools and instructions of an agent's logs.

    With `briefs`, each conversation is one task, and `model` writes its simulated user's brief.
    """
    check_names(options, BriefOptions.__optional_keys__)
    return import_with(logs, out, sample, mask, briefs, options, in_background)


def import_with(
    logs: Folder | Iterable[Folder],
    out: Folder,
    sample: int | None,
    mask: bool,
    briefs: bool,
    flags: Mapping[str, Any],
    drive: Driver,
) -> Import:
    if sample is not None and sample < 1:
        raise InputError("--sample must be 1 or more.")
    if not briefs and any(flags.get(name) for name in BriefOptions.__optional_keys__):
        raise InputError("A model is only needed to write briefs. Add --briefs.")
    paths = [Path(logs)] if isinstance(logs, str | os.PathLike) else list(map(Path, logs))
    writer = partial(write_briefs, {**flags, "cassettes": Path(out, "cassettes")}, drive)
    with resumable():
        return Import(
            **vars(import_into(Path(out), paths, sample, mask, writer if briefs else None))
        )


def export(run: Result | Folder, out: Folder) -> int:
    """Writes a run's traces as OTLP JSON. Returns the number of trials."""
    results, path = results_in(run), Path(out)
    if not results.traces:
        raise InputError("Results from a table have no traces.")
    if path.suffix != ".json":
        raise InputError(f"OTLP JSON goes in a .json file, not in {path}.")
    if path.name == SUMMARY:
        raise InputError(f"{SUMMARY} is a run's own file. Choose another --out.")
    check_replaceable(path.parent, [path.name])
    with resumable(), replacing(path) as file:
        return write_otlp((trace for trace, _ in results.traces.scan()), file)
