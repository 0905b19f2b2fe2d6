"""An agent that is one model with instructions and tools, and the one loop that drives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from patternbench.errors import Failure
from patternbench.models.messages import Json, Message, Reply, Request, ToolCall
from patternbench.models.settings import Model
from patternbench.suites.tool import Tool
from patternbench.text import paragraphs
from patternbench.trials.context import Context
from patternbench.trials.step_result import StepResult
from patternbench.trials.structured import Schema
from patternbench.trials.thread import Exchange, Thread, example_messages, history_messages

_EXAMPLES_NOTE = (
    "The conversation opens with worked examples about other cases. "
    "Follow their method, and take no facts from them."
)


@dataclass(frozen=True)
class Signal:
    """Looks like a tool to the model, but the pattern answers it: a delegation or a transfer."""

    name: str
    description: str
    argument: str
    choices: Sequence[str] = ()

    @property
    def definition(self) -> Json:
        choices = {"enum": list(self.choices)} if self.choices else {}
        parameters = {
            "type": "object",
            "properties": {self.argument: {"type": "string", **choices}},
            "required": [self.argument],
        }
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def read(self, call: ToolCall) -> str:
        return str((call.arguments or {}).get(self.argument) or "")


@dataclass(frozen=True, eq=False)
class Worker:
    name: str
    instructions: str
    model: Model
    tools: Sequence[Tool] = ()
    signals: Sequence[Signal] = ()
    examples: Sequence[Exchange] = ()
    schema: Schema | None = None
    """With one, the reply must be JSON that fits it."""
    reasks: int = 2
    coordination: bool = False
    """Its calls route or judge the work, and do none of it."""
    drafts: bool = False
    temperature: float | None = None
    remembers: bool = True
    """It is shown the task's system message, and the conversation's earlier turns."""

    usual_calls = 1

    @property
    def read_only(self) -> bool:
        return not any(tool.writes for tool in self.tools)

    async def execute(self, input: str, ctx: Context) -> StepResult:
        return await self.advance(Thread(input), ctx)

    async def advance(self, thread: Thread, ctx: Context) -> StepResult:
        """Calls the model and its tools until it replies in words or sends a signal."""
        history = history_messages(ctx.history, self._tools) if self.remembers else []
        system = self._system(ctx.instructions if self.remembers else "")
        thread.signals, reasks = [], 0
        for _ in range(ctx.limits.steps):
            messages = [*system, *self._examples, *history, *thread.messages]
            schema = self.schema.definition if self.schema else None
            request = Request(messages, self._definitions, schema, self.temperature)
            reply = await ctx.call_model(self.model, request, self._is_coordination)
            if reply.calls:
                for call in thread.add_calls(reply):
                    await self._answer(call, thread, ctx)
                if thread.signals:
                    return StepResult(
                        "\n".join(f"{c.name}({c.valid_text})" for c in thread.signals)
                    )
            elif not self.schema:
                return self._finish(reply.text, ctx)
            else:
                parsed = self.schema.parse(reply.text)
                if parsed.problem is None:
                    if parsed.repaired:
                        ctx.mark("repaired")
                    return StepResult(reply.text, data=parsed.value)
                if (reasks := reasks + 1) > self.reasks:
                    raise Failure("bad_json", f"{self.name} gave no valid JSON: {parsed.problem}")
                ctx.mark("reasked")
                thread.follow_up(
                    reply.text or "(nothing)",
                    f"That is not valid: {parsed.problem} Reply with JSON only.",
                )
        raise Failure("step_limit", f"{self.name} was not done after {ctx.limits.steps} calls.")

    async def _answer(self, call: ToolCall, thread: Thread, ctx: Context) -> None:
        if call.name in self._signals and call.arguments is not None:
            thread.signals.append(call)
        else:
            action = await ctx.call_tool(self._tools.get(call.name), call, self._signals)
            thread.answer(call, action.result)

    def _finish(self, text: str, ctx: Context) -> StepResult:
        if not text:
            raise Failure("no_answer", f"{self.name} replied with nothing.")
        if self.drafts:
            ctx.keep_draft(text)
        return StepResult(text)

    def _is_coordination(self, reply: Reply) -> bool:
        only_signals = bool(reply.calls) and all(c.name in self._signals for c in reply.calls)
        return self.coordination or only_signals

    def _system(self, for_the_task: str) -> list[Message]:
        if not (told := paragraphs(for_the_task, self.instructions)):
            return []
        return [Message("system", f"{told}\n\n{_EXAMPLES_NOTE}" if self.examples else told)]

    @cached_property
    def _examples(self) -> list[Message]:
        return example_messages(self.examples)

    @cached_property
    def _tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @cached_property
    def _signals(self) -> set[str]:
        return {signal.name for signal in self.signals}

    @cached_property
    def _definitions(self) -> list[Json]:
        return [tool.definition for tool in self.tools] + [s.definition for s in self.signals]
