"""A lead picks the next workers each round, reads their results, and finishes."""

from dataclasses import dataclass

from pydantic import PositiveInt

from patternbench import (
    Action,
    Agent,
    Context,
    Example,
    Exchange,
    Signal,
    Step,
    StepResult,
    Team,
    Thread,
    Worker,
    briefing,
    failed,
)

LEAD = """You lead a team. You do none of the work yourself: ask one worker after another, \
or several at once if their work is independent. Workers see the user's message and all results \
so far. When a worker's result is the final answer, forward it unchanged."""
FORWARD = "forward"


@dataclass
class Supervisor:
    lead: Worker
    workers: dict[str, tuple[Signal, Agent]]
    rounds: int
    name: str = "supervisor"

    @property
    def usual_calls(self) -> int:
        return 2 * len(self.workers) + 1

    async def execute(self, input: str, ctx: Context) -> StepResult:
        thread = Thread(input)
        notes: list[tuple[str, str]] = []
        for _ in range(self.rounds):
            result = await ctx.advance(self.lead, thread)
            if not result.success or not thread.signals:
                return result

            asks = [call for call in thread.signals if call.name != FORWARD]
            jobs = []
            for call in asks:
                ask, worker = self.workers[call.name]
                jobs.append((worker, briefing(input, [*notes, ("lead", ask.read(call))])))
            for call, (worker, _), done in zip(asks, jobs, await ctx.parallel(jobs), strict=True):
                thread.answer(call, done.output if done.success else f"Error: {done.error}")
                if done.success:
                    notes.append((worker.name, done.output))

            for call in thread.signals:
                if call.name == FORWARD:
                    name = (call.arguments or {}).get("worker")
                    if answer := dict(notes).get(str(name)):
                        return StepResult(answer)
                    thread.answer(call, f"Error: no result from {name} yet. Call ask_{name} first.")
        return failed("round_limit", f"The lead had not finished after {self.rounds} rounds.")


def build(team: Team, rounds: PositiveInt | None = None) -> Agent:
    asks = {role.name: Signal(f"ask_{role.name}", role.description, "task") for role in team.roles}

    def jobs_of(step: Step) -> list[tuple[str, Step]]:
        return list(step.parts.items()) or [(asks[step.role].description, step)]

    def as_delegations(example: Example) -> Exchange:
        actions = [
            Action(asks[step.role].name, {"task": task}, job.output, alongside=number > 0)
            for step in example.steps
            for number, (task, job) in enumerate(jobs_of(step))
        ]
        forward = Action(FORWARD, {"worker": example.steps[-1].role}, "Sent.")
        return Exchange(example.input, [*actions, forward], example.output)

    sends = "Send this worker's last result to the user, and finish."
    lead = team.worker(
        "lead",
        LEAD,
        signals=[*asks.values(), Signal(FORWARD, sends, "worker", list(asks))],
        examples=[as_delegations(example) for example in team.protocol_examples],
        answers=True,
        coordination=True,
    )
    shown = [
        (briefing(example.input, [*example.notes(before=index), ("lead", task)]), job)
        for example in team.examples
        for index, step in enumerate(example.steps)
        for task, job in jobs_of(step)
    ]
    workers: dict[str, tuple[Signal, Agent]] = {
        asks[role.name].name: (asks[role.name], team.member(role, shown)) for role in team.roles
    }
    return Supervisor(lead, workers, rounds or 2 * len(team.roles) + 2)
