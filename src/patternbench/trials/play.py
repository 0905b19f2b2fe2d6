"""One trial from start to end: every user turn, then the grade."""

from dataclasses import replace

from patternbench.errors import Failure, InputError, Unfinished, explain_crash
from patternbench.suites.suite import Attempt, Judge
from patternbench.text import as_text
from patternbench.trials.agent import Agent, StepResult, failed
from patternbench.trials.branch import Branch
from patternbench.trials.context import TAKEOVER, Context
from patternbench.trials.grading import (
    Grade,
    grade_by_code,
    grade_by_judge,
    grade_nodes,
    measure_rates,
)
from patternbench.trials.thread import Exchange
from patternbench.trials.trace import Span
from patternbench.trials.trial import Trial
from patternbench.trials.worker import Worker


async def play(trial: Trial, agent: Agent) -> Attempt | None:
    """Fills in the trace, all but the grade. None when the pattern failed."""
    suite, task, trace = trial.suite, trial.task, trial.trace
    trace.tags = list(task.tags)
    trace.expected = "" if task.expected is None else as_text(task.expected)
    try:
        branch = Branch(suite.new_world(task))
        result = await _converse(trial, agent, branch)
        answers = [turn.output for turn in trial.history]
        unanswered = [""] * (len(task.turns) - len(answers))
        attempt = Attempt(task, answers + unanswered, branch.world, branch.actions)
    except (InputError, Unfinished):
        raise
    except Exception as error:
        # A bug is no measure of a pattern, so it must not pass for a failed trial.
        where = f"'{trace.pattern}' crashed on task {task.id} of '{trace.suite}'"
        raise InputError(f"{where}. {explain_crash(error)}") from error
    trace.rates = measure_rates(suite, attempt)
    trace.latency_s = branch.clock if trial.timed else None
    trace.approvals = sum(action.approved is not None for action in branch.actions)
    trace.takeovers = sum(action.tool == TAKEOVER for action in branch.actions)
    if people := trace.approvals + trace.takeovers:
        trace.human_wait_s = suite.human_wait_s and people * suite.human_wait_s
    if not result.success:
        trace.outcome, trace.error = result.outcome, result.error or ""
        trace.failed_at, trace.success, trace.score = result.step or agent.name, False, 0.0
        return None
    trace.answer = result.output
    return attempt


async def _converse(trial: Trial, agent: Agent, branch: Branch) -> StepResult:
    result = StepResult()
    for number, input in enumerate(trial.task.turns, 1):
        span = Span("turn", agent.name, branch.clock, input=input)
        trial.trace.turns.append(span)
        branch.calls_left, before = trial.limits.calls, len(branch.actions)
        place = f"{trial.trace.family}/repeat#{trial.trace.repeat}/turn#{number}"
        result = await Context(trial, branch, span, place)._execute(agent)
        if result.success and not result.output.strip():
            result = failed("no_answer", f"{agent.name} gave no answer.")
        if not result.success:
            break
        trial.history.append(Exchange(input, branch.actions[before:], result.output))
        if any(action.tool == TAKEOVER for action in branch.actions[before:]):
            break
    return result


async def grade(trial: Trial, attempt: Attempt | None, judge: Worker | None) -> None:
    """Grades the trial, and then its candidates and drafts. No grade picks a winner."""
    trace, grader = trial.trace, trial.suite.grader
    judged: dict[str, Grade] = {}

    async def grade_one(attempt: Attempt) -> Grade:
        if any(action.tool == TAKEOVER for action in attempt.actions):
            called_for = trial.task.needs_human
            return Grade(called_for, float(called_for), {"the task calls for a person": called_for})
        if not isinstance(grader, Judge):
            return await grade_by_code(grader, attempt)
        assert judge
        work = repr((attempt.answers, attempt.actions))
        if work not in judged:
            trace.grading = trace.grading or Span("grader", "grader", 0)
            place = f"{trace.family}/repeat#{trace.repeat}/grading"
            unlimited = replace(trial, suite=replace(trial.suite, context_limit=None))
            ctx = Context(unlimited, Branch(None, trial.limits.calls), trace.grading, place)
            judged[work] = await grade_by_judge(judge, attempt, ctx)
        return judged[work]

    if attempt:
        try:
            final = await grade_one(attempt)
            trace.success, trace.score, trace.checks = final.success, final.score, final.checks
        except Failure as failure:
            trace.outcome, trace.error = failure.outcome, str(failure)
    grade_nodes(trace, trial.task)
    order = {id(span): index for index, span in enumerate(trace.spans())} if trial.drafts else {}
    for span, draft in sorted(trial.drafts, key=lambda pair: order[id(pair[0])]):
        try:
            span.passed = draft is not None and (await grade_one(draft)).success
        except Failure:
            span.passed = None
