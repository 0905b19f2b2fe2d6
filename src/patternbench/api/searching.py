"""`search`."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

from patternbench.api.result import Result
from patternbench.api.running import Job, TrialOptions, carry_out
from patternbench.errors import InputError
from patternbench.runner.planning import make_plan
from patternbench.runner.run import Run
from patternbench.workspace.lineup import ALL
from patternbench.workspace.workspace import Workspace


class SearchOptions(TrialOptions, total=False):
    no_mixing: bool


def search(tasks: Any, **options: Unpack[SearchOptions]) -> Result:
    """Finds the design to ship among patterns, settings and models, within `max_cost`.

    `tasks` and the keywords are as for `run`. The result's trials are those of the pick and the
    baseline, on tasks that played no part in the choice.
    """
    return carry_out(SearchJob, tasks, options)


class SearchJob(Job):
    keywords = SearchOptions.__optional_keys__

    def __init__(self, tasks: Any, options: Mapping[str, Any]) -> None:
        self._mixes = not options.get("no_mixing")
        super().__init__(tasks, {name: one for name, one in options.items() if name != "no_mixing"})
        if len(self._sources) != 1:
            raise InputError("A search takes one suite or task file.")

    def _planned(self, workspace: Workspace) -> Run:
        from patternbench.runner.searching import SearchRun  # SciPy's solvers are slow to import.
        from patternbench.workspace.space import search_space

        asked, configured = self._options, workspace.config.run
        if not (model := asked.model or configured.model):
            raise InputError("Name the models to search with --model, or in bench.toml.")
        if asked.max_cost is not None and asked.max_calls is not None:
            raise InputError("A search takes one cap: --max-cost or --max-calls.")
        patterns = asked.patterns or configured.patterns or [ALL]
        fixed: dict[str, Any] = {
            "model": model,
            "patterns": patterns,
            "repeats": 1,
            "until_decided": False,
        }
        if asked.max_cost is not None or asked.max_calls is not None:  # Not bench.toml's other one.
            fixed |= {"max_cost": asked.max_cost, "max_calls": asked.max_calls}
        options, lineup = asked.model_copy(update=fixed), partial(search_space, mixes=self._mixes)
        plan = make_plan(workspace, self._sources, options, self._command("search"), lineup)
        return SearchRun(plan, workspace)

    def _flags(self) -> dict[str, Any]:
        return super()._flags() | {"no_mixing": not self._mixes}
