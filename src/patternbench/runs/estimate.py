"""Before a recording spends anything: what is missing, and about what it will cost."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from patternbench.analysis import units
from patternbench.analysis.measure import Row
from patternbench.analysis.results import Collector, RunInfo
from patternbench.errors import ReplayMiss
from patternbench.models.messages import Usage
from patternbench.models.prices import Prices
from patternbench.runs.plan import Plan
from patternbench.runs.schedule import Schedule
from patternbench.runs.stages import run_stages
from patternbench.text import as_text, plural
from patternbench.trials.trace import UNFINISHED, Trace

# For a pattern with nothing recorded yet: a lean trial and a heavy one.
GUESSED_CALLS = (1, 7)
GUESSED_OUTPUT_TOKENS = (50, 500)
GUESSED_OVERHEAD_TOKENS = (0, 800)
CHARACTERS_A_TOKEN = 4


@dataclass
class Spend:
    calls: float = 0
    dollars: float | None = 0

    def add(self, trials: int, calls: float, dollars: float | None) -> None:
        self.calls += trials * calls
        unknown = self.dollars is None or dollars is None
        self.dollars = None if unknown else (self.dollars or 0) + trials * (dollars or 0)


async def announce(plan: Plan, info: RunInfo) -> str:
    """Replays what it can, so a damaged cassette or a crashing pattern is also found for free."""
    collector = Collector(info)

    def keep(traces: Sequence[Trace]) -> None:
        for trace in traces:
            collector.add(trace, 0)

    with suppress(ReplayMiss):  # The worked examples may need a tool that is not recorded yet.
        if await run_stages(Schedule(plan, None, keep, allow_misses=True), collector):
            return f"{plan.named.title}: every trial is recorded. Nothing will be spent."

    missing, low, high = 0, Spend(), Spend()
    for pattern in plan.patterns:
        done = [r for r in collector.rows if r.pattern == pattern and r.outcome != UNFINISHED]
        if trials := len(plan.tasks) * plan.settings.repeats - len(done):
            missing += trials
            for end, spend in enumerate((low, high)):
                spend.add(trials, *(_measured(done) or _guessed(plan, collector.prices, end)))

    calls = _between(f"{low.calls:,.0f}", f"{high.calls:,.0f}")
    cost = "at an unknown price"
    if low.dollars is not None and high.dollars is not None:
        cost = f"and {_between(units.dollars(low.dollars), units.dollars(high.dollars))}"
    up_to = "up to " * plan.settings.until_decided
    hint = " A first run with --limit 5 gives a firmer figure." * (low != high and missing > 50)
    return (
        f"{plan.named.title}: {up_to}{missing:,} of {plural(plan.trial_count, 'trial')} missing, "
        f"about {calls} calls {cost}.{hint}"
    )


def _between(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _measured(rows: list[Row]) -> tuple[float, float | None] | None:
    if not rows:
        return None
    costs = [
        row.cost_usd + row.grader_cost_usd
        for row in rows
        if row.cost_usd is not None and row.grader_cost_usd is not None
    ]
    calls = fmean((row.calls or 0) + row.grader_calls for row in rows)
    return calls, fmean(costs) if costs else None


def _guessed(plan: Plan, prices: Prices, end: int) -> tuple[float, float | None]:
    suite, tasks = plan.named.suite, plan.tasks
    told = [suite.instructions, suite.answer_format, *(role.instructions for role in suite.roles)]
    told += [as_text(tool.definition) for tool in suite.tools.values()]
    characters = sum(map(len, told)) + fmean(sum(map(len, task.turns)) for task in tasks)
    input = round(characters / CHARACTERS_A_TOKEN) + GUESSED_OVERHEAD_TOKENS[end]
    calls = GUESSED_CALLS[end] * (2 if suite.tools else 1) * fmean(len(t.turns) for t in tasks)
    calls += bool(plan.judge)
    usage = Usage(input, GUESSED_OUTPUT_TOKENS[end])
    each = [prices.expected(model, usage) for model in plan.models.values()]
    known = [price for price in each if price is not None]
    return calls, calls * (min, max)[end](known) if known and known == each else None
