"""Model calls that are no part of the design, such as a judge's or a simulated user's."""

from dataclasses import replace

from patternbench.errors import ReplayMiss
from patternbench.results.trace import Span
from patternbench.trials.branch import Branch
from patternbench.trials.context import Agent, Context
from patternbench.trials.recorder import Recorder
from patternbench.trials.step_result import StepResult
from patternbench.trials.trial import Trial

MOST_ROUNDS = 10
"""A recording asks afresh where an earlier one failed, up to this many in all."""


async def ask_aside(trial: Trial, agent: Agent, input: str, span: Span, place: str) -> StepResult:
    """It is recorded under `place` and traced under `span`, outside the design's limits."""
    unlimited = replace(trial, suite=replace(trial.suite, context_limit=None))

    async def ask(at: str) -> StepResult:
        own = Span(span.kind, span.name, 0)
        recorder = Recorder(unlimited, Branch(None, trial.limits.calls), own, at)
        result = await Context(recorder).run(agent, input)
        span.children += own.children
        return result

    result = await ask(latest := place)
    for round in range(2, MOST_ROUNDS + 1):
        if result.success or trial.gateway.has_paid_for(latest):
            break
        try:
            result = await ask(latest := f"{place}/round#{round}")
        except ReplayMiss:
            if trial.recording:
                raise
            break
    return result
