"""An agent's only way to a model, a tool, another agent or parallel branches."""

import asyncio
import json
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar

from patternbench.errors import Failure
from patternbench.models import wire
from patternbench.models.messages import Json, Reply, Request, ToolCall
from patternbench.models.settings import Model
from patternbench.suites.suite import Action, Attempt
from patternbench.suites.tool import Tool
from patternbench.text import as_text
from patternbench.trials import tool_calls
from patternbench.trials.agent import Agent, Candidate, StepResult, failed
from patternbench.trials.branch import Branch
from patternbench.trials.metering import model_span
from patternbench.trials.thread import Exchange, Thread
from patternbench.trials.trace import Span
from patternbench.trials.trial import Limits, Trial
from patternbench.trials.worker import Worker

TAKEOVER = "human takeover"
T = TypeVar("T")
Job = tuple[Agent, str]


class Context:
    """Meters, traces, and enforces limits and permissions.

    Attributes with an underscore are the engine's, and no part of the public API.
    """

    def __init__(self, trial: Trial, branch: Branch, span: Span, place: str) -> None:
        self._trial = trial
        self._branch = branch
        self._span = span
        self._place = place
        self._named: Counter[str] = Counter()

    @property
    def history(self) -> Sequence[Exchange]:
        """The conversation's earlier turns, with their tool results."""
        return self._trial.history

    @property
    def state(self) -> dict[str, Any]:
        """Kept from one user turn to the next."""
        return self._branch.state

    @property
    def limits(self) -> Limits:
        return self._trial.limits

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """In an order that is random from trial to trial, and the same in a replay."""
        pool = list(items)
        rng = random.Random(self._trial.task.id + self._next_place("shuffle"))
        return sorted(pool, key=lambda _: rng.random())

    def mark(self, fact: str) -> None:
        """Notes a fact such as `tie` on this agent's span. Reports count them."""
        self._span.marks.append(fact)

    async def run(self, agent: Agent, input: str) -> StepResult:
        """Runs another agent. Its failure comes back as a result."""
        child = self._child(agent.name, input)
        child._span.kind = getattr(agent, "span_kind", "agent")
        return await child._execute(agent)

    async def advance(self, worker: Worker, thread: Thread) -> StepResult:
        """Lets a worker go on with a thread until it answers or sends `thread.signals`."""
        child = self._child(worker.name, thread.messages[-1].content)
        return await child._finish(worker.advance(thread, child))

    async def parallel(self, jobs: Sequence[Job]) -> list[StepResult]:
        """Runs agents side by side in this world. Those that can write act in the order named."""
        children = self._fork(jobs, copy_world=False)
        has_writes = any(tool.writes for tool in self._trial.suite.tools.values())
        if has_writes and not all(getattr(agent, "read_only", False) for agent, _ in jobs):
            results, world = [], self._branch.world
            for child, (agent, _) in zip(children, jobs, strict=True):
                child._branch.world = world
                results.append(await child._execute(agent))
                world = child._branch.world
        else:
            for child in children[1:]:  # A read may count its calls. The last copy is kept.
                child._branch.world = deepcopy(self._branch.world)
            results = await self._execute_all(children, jobs)
        self._join(children)
        for child in children:
            self._branch.take_effects(child._branch)
        return results

    async def compete(self, jobs: Sequence[Job]) -> list[Candidate]:
        """Runs agents side by side, each on its own copy of the world."""
        children = self._fork(jobs, copy_world=True)
        results = await self._execute_all(children, jobs)
        self._join(children)
        return [child._candidate(result) for child, result in zip(children, results, strict=True)]

    async def adopt(self, winner: Candidate) -> StepResult:
        """Makes the winner's copy the real world, and sends its live writes."""
        winner.span.marks.append("adopted")
        del self._branch.actions[winner.branch.inherited_actions :]
        self._branch.take_effects(winner.branch)
        if not self._branch.tentative:
            await tool_calls.send_unsent(self)
        return winner.result

    async def call_model(
        self, model: Model, request: Request, is_coordination: Callable[[Reply], bool]
    ) -> Reply:
        self._spend_call(request)
        body = wire.write(request, model)
        done = await self._trial.gateway.complete(self._next_place("call"), model, body, model.api)
        span = model_span(self._trial.trace, request, done, is_coordination(done.reply))
        self._add(span, done.recorded.seconds)
        if done.reply.failure:
            raise Failure(done.reply.failure, f"{self._span.name}: {span.error}")
        return done.reply

    async def call_tool(
        self, tool: Tool | None, call: ToolCall, signals: Collection[str] = ()
    ) -> Action:
        """`tool` is None when the caller has none of that name. The model is told so."""
        return await tool_calls.perform(self, tool, call, signals)

    def ask_approval(self, subject: str, details: Json) -> bool:
        """Asks the suite's approver. The wait is counted apart from latency."""
        approved = tool_calls.ask_approver(self, subject, details)
        answer = "Approved." if approved else "Declined."
        self._involve_human(Action(subject, details, answer, approved=approved))
        return approved

    def hand_to_human(self, reason: str) -> None:
        """Ends the conversation. That passes only a task that calls for it."""
        self._involve_human(Action(TAKEOVER, {"reason": reason}, "A person took over."))

    def _involve_human(self, action: Action) -> None:
        self._branch.actions.append(replace(action, turn=len(self.history)))
        details = as_text(action.arguments)
        self._add(Span("human", action.tool, 0, input=details, output=action.result), 0)

    def keep_draft(self, answer: str) -> None:
        if not self._branch.tentative:  # A candidate is graded as a whole.
            self._keep(answer, self._branch.fork(0, copy_world=True))

    def _keep(self, answer: str | None, branch: Branch) -> None:
        trial = self._trial
        if len(trial.history) == len(trial.task.turns) - 1:  # Only a last turn can be graded.
            answers = [*(turn.output for turn in trial.history), answer or ""]
            attempt = Attempt(trial.task, answers, branch.world, branch.actions)
            trial.drafts.append((self._span, attempt if answer else None))

    def _candidate(self, result: StepResult) -> Candidate:
        self.mark("candidate")
        output = result.output if result.success else None
        self._keep(output, self._branch.fork(0, copy_world=True))
        actions = self._branch.new_actions
        writes = sorted(
            (action.tool, json.dumps(action.arguments, sort_keys=True, default=as_text))
            for action in actions
            if action.writes and action.status == "ok"
        )
        answer = self._trial.suite.answer_key(result.output)
        key = None if answer is None and not writes else (tuple(writes), answer)
        return Candidate(result, actions, key, self._branch, self._span)

    def _next_place(self, name: str) -> str:
        self._named[name] += 1
        return f"{self._place}/{name}#{self._named[name]}"

    def _child(self, name: str, input: str, branch: Branch | None = None) -> "Context":
        span = Span("agent", name, self._branch.clock, input=input)
        self._span.children.append(span)
        return Context(self._trial, branch or self._branch, span, self._next_place(name))

    def _fork(self, jobs: Sequence[Job], copy_world: bool) -> list["Context"]:
        # Each gets an equal share of the calls, so that no limit depends on who is fastest.
        share = self._branch.calls_left // max(len(jobs), 1)
        self._branch.calls_left -= share * len(jobs)
        children = [
            self._child(agent.name, input, self._branch.fork(share, copy_world=copy_world))
            for agent, input in jobs
        ]
        for number, child in enumerate(children, 1):
            child._span.branch = number
        return children

    def _join(self, children: Sequence["Context"]) -> None:
        for child in children:
            self._branch.clock = max(self._branch.clock, child._branch.clock)
            self._branch.calls_left += child._branch.calls_left

    async def _execute_all(
        self, children: Sequence["Context"], jobs: Sequence[Job]
    ) -> list[StepResult]:
        pairs = zip(children, jobs, strict=True)
        return await all_of([child._execute(agent) for child, (agent, _) in pairs])

    async def _execute(self, agent: Agent) -> StepResult:
        return await self._finish(agent.execute(self._span.input, self))

    async def _finish(self, work: Awaitable[StepResult]) -> StepResult:
        try:
            result = await work
        except Failure as failure:
            result = failed(failure.outcome, str(failure))
        span = self._span
        span.end, span.output = self._branch.clock, result.output
        if result.success:
            return result
        outcome = "failed" if result.outcome == span.outcome else result.outcome
        span.outcome, span.error = outcome, result.error or ""
        return replace(result, outcome=outcome, step=result.step or span.name)

    def _spend_call(self, request: Request) -> None:
        limit = self._trial.suite.context_limit
        if limit and (held := request.held_characters) > limit:
            problem = f"would hold {held:,} characters, and the suite allows {limit:,}"
            raise Failure("context_overflow", f"{self._span.name} {problem}.")
        if self._branch.calls_left <= 0:
            raise Failure("call_limit", f"The limit of {self.limits.calls} calls was reached.")
        if self._branch.clock >= self.limits.seconds:
            raise Failure("time_limit", f"The limit of {self.limits.seconds:g} s was reached.")
        self._branch.calls_left -= 1

    def _add(self, span: Span, seconds: float) -> None:
        span.start = self._branch.clock
        span.end = self._branch.clock = round(span.start + seconds, 6)
        self._span.children.append(span)


async def all_of(work: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
    """Lets every branch end before an error is raised, so that no paid call is cut off."""
    if len(work) == 1:
        return [await work[0]]
    results = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
