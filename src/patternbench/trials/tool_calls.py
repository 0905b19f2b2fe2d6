"""Carrying out a tool call: permission, arguments, approval, retries, and what is recorded."""

import asyncio
import json
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING
from urllib.parse import quote

from patternbench.errors import InputError, ToolError, ToolFault, Unfinished
from patternbench.files import digest
from patternbench.models.cassette import Recorded
from patternbench.models.messages import Json, ToolCall
from patternbench.models.secrets import without_any_secret
from patternbench.models.store import Save
from patternbench.suites.suite import Action
from patternbench.suites.tool import Tool
from patternbench.text import as_text, well_formed
from patternbench.trials.trace import Span

if TYPE_CHECKING:
    from patternbench.trials.context import Context

TOOLS_CASSETTE = "_tools"
WORKED, ANSWERED_NO, FAULT = 200, 400, 500
"""How a call ended, as the status that a cassette gives it."""
DECLINED = "Not done: the approver declined it."
MAX_RESULT_CHARACTERS = 2_000_000


async def perform(
    ctx: "Context", tool: Tool | None, call: ToolCall, signals: Collection[str]
) -> Action:
    span = Span("tool", call.name, 0, input=call.text)
    known = tool or ctx._trial.suite.tools.get(call.name)
    action = Action(
        call.name,
        call.arguments or {},
        "",
        writes=bool(known and known.writes),
        turn=len(ctx.history),
    )
    seconds = 0.0
    try:
        if tool is None and call.name not in signals:
            action = replace(
                action, status="refused", result=f"Error: you have no tool {call.name}."
            )
        elif tool is None or call.arguments is None:
            raise ToolError("The arguments must be one complete JSON object.")
        else:
            action = replace(action, arguments=tool.validate(call.arguments))
            action, seconds = await _approve_and_run(ctx, tool, action, span)
    except ToolError as error:
        action = replace(action, status="failed", result=f"Error: {error}")
    _log(ctx, span, action, seconds)
    ctx._branch.actions.append(action)
    return action


def _log(ctx: "Context", span: Span, action: Action, seconds: float) -> None:
    span.output = action.result
    if action.status != "ok":
        span.outcome = action.status
    if action.writes:
        span.marks.append("write")
    ctx._add(span, seconds)


async def _approve_and_run(
    ctx: "Context", tool: Tool, action: Action, span: Span
) -> tuple[Action, float]:
    branch, arguments = ctx._branch, action.arguments
    if _needs_approval(tool, branch.world, arguments):
        action = replace(action, approved=ask_approver(ctx, tool.name, arguments))
        span.marks.append("approved" if action.approved else "declined")
        if not action.approved:
            return replace(action, status="refused", result=DECLINED), 0
    seconds = 0.0
    for attempt in range(tool.retries + 1):
        if attempt:
            span.marks.append("retried")
        in_use = tool
        if tool.fallback and branch.tool_failures[tool.name] >= tool.fallback_after:
            in_use = tool.fallback
            span.marks.append(f"fallback to {in_use.name}")
            arguments = in_use.validate(json.loads(as_text(action.arguments)))
        if in_use.outside and in_use.writes and (branch.tentative or not in_use.live):
            span.marks.append("stand-in")
            action = replace(action, result=as_text(in_use.stand_in))
            if in_use.live:
                branch.unsent.append((in_use, arguments, action))
            return action, seconds + in_use.seconds
        ending, result, taken = await _run(ctx, in_use, arguments)
        seconds += taken
        if ending != FAULT:
            return _ended(action, ending, result), seconds
        branch.tool_failures[in_use.name] += 1
    return _ended(action, FAULT, result), seconds


def _ended(action: Action, ending: int, result: str) -> Action:
    return replace(action, result=result, status="ok" if ending == WORKED else "failed")


def _needs_approval(tool: Tool, world: object, arguments: Json) -> bool:
    if not callable(tool.approval):
        return tool.approval
    return tool.approval(**arguments) if tool.outside else tool.approval(world, **arguments)


def ask_approver(ctx: "Context", subject: str, details: Json) -> bool:
    approver = ctx._trial.suite.approver
    if approver is None:
        raise InputError(f"'{subject}' needs approval, and the suite has no approver.")
    return bool(approver(ctx._trial.task, subject, details))


async def send_unsent(ctx: "Context") -> None:
    """The winner saw a stand-in result. The grader sees what really happened."""
    branch = ctx._branch
    unsent, branch.unsent = branch.unsent, []
    for tool, arguments, action in unsent:
        ending, result, seconds = await _run(ctx, tool, arguments)
        sent = _ended(action, ending, result)
        branch.actions = [sent if other is action else other for other in branch.actions]
        span = Span("tool", tool.name, 0, input=as_text(arguments), marks=["sent"])
        _log(ctx, span, sent, seconds)


async def _run(ctx: "Context", tool: Tool, arguments: Json) -> tuple[int, str, float]:
    """How it ended, its result, and how long it took."""
    if not tool.outside:
        return *await _invoke(tool, ctx._branch.world, arguments, None), tool.seconds
    trial, request = ctx._trial, {"tool": tool.name, "arguments": as_text(arguments)}
    live = trial.gateway.live

    async def record(save: Save) -> None:
        assert live
        live.budget.ensure_running()
        if tool.prepare:
            await tool.prepare(live)
        slots = trial.tool_slots
        if tool.concurrency and tool.name not in slots:
            slots[tool.name] = asyncio.Semaphore(tool.concurrency)
        async with slots.get(tool.name) or nullcontext():
            started = perf_counter()
            ending, result = await _invoke(tool, live, arguments, tool.timeout_s)
            seconds = round(perf_counter() - started, 6)
        url = f"http://tools.invalid/{quote(tool.name)}"
        await save(Recorded(url, json.dumps(request), ending, result, seconds))

    # By arguments too, since an outside app may make several calls in any order.
    place = ctx._next_place(f"{tool.name}-{digest(request['arguments'], 8)}")
    cassette = trial.gateway.cassettes[TOOLS_CASSETTE]
    recorded = await cassette.fetch(place, request, record if live else None)
    return recorded.status, recorded.response, recorded.seconds


async def _invoke(
    tool: Tool, world: object, arguments: Json, timeout: float | None
) -> tuple[int, str]:
    try:
        async with asyncio.timeout(timeout):
            result = well_formed(as_text(await tool.run(world, arguments)))
    except (InputError, Unfinished):
        raise
    except TimeoutError:
        return FAULT, "Error: the tool timed out."
    except (ToolError, ToolFault) as error:
        return ANSWERED_NO if isinstance(error, ToolError) else FAULT, f"Error: {error}"
    except Exception as error:
        problem = well_formed(f"{type(error).__name__}: {error}")
        if tool.outside:
            problem = without_any_secret(problem)
            if _is_outage(tool, error):
                raise Unfinished(f"The tool {tool.name} is out of reach. {problem}") from None
        return FAULT, f"Error: {problem}"
    if len(result) > MAX_RESULT_CHARACTERS:
        return ANSWERED_NO, f"Error: the result is over {MAX_RESULT_CHARACTERS:,} characters."
    return WORKED, result


def _is_outage(tool: Tool, error: Exception) -> bool:
    """Recorded, it would count against a pattern for ever. Each HTTP library has its own class."""
    is_handled = tool.retries or tool.fallback
    may_have_written = tool.writes and not tool.idempotent
    kinds = type(getattr(error, "reason", error)).__mro__
    return not is_handled and not may_have_written and any("Connect" in k.__name__ for k in kinds)
