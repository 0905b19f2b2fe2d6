"""Agents pass control, and the whole conversation, to each other."""

from dataclasses import dataclass, replace
from itertools import pairwise

from pydantic import PositiveInt

from patternbench import (
    Action,
    Agent,
    Context,
    Example,
    Exchange,
    Role,
    Signal,
    StepResult,
    Team,
    Thread,
    Worker,
    failed,
)

TRANSFER = "transfer_to_"
PROTOCOL = """You are the {name} in a team. Do only your own part, then transfer to the \
colleague whose part comes next, with a note of what you found. Reply to the user only when \
nothing is left to do."""
LAST_PROTOCOL = """You are the {name} in a team, and yours is the last part. Do it, then reply to \
the user. Transfer only if a colleague's part has not been done."""


@dataclass
class Handoff:
    agents: dict[str, Worker]
    transfers: int
    name: str = "handoff"

    @property
    def usual_calls(self) -> int:
        return len(self.agents)

    async def execute(self, input: str, ctx: Context) -> StepResult:
        thread = Thread(input)
        route = [ctx.state.get("in_control", next(iter(self.agents)))]
        while len(route) <= self.transfers + 1:
            ctx.state["in_control"] = route[-1]
            result = await ctx.advance(self.agents[route[-1]], thread)
            if not result.success or not thread.signals:
                return result
            first, *others = thread.signals
            route.append(first.name.removeprefix(TRANSFER))
            thread.answer(first, transferred(route[-1]))
            for call in others:
                thread.answer(call, f"Not done: control already went to the {route[-1]}.")
        return failed("handoff_loop", f"The agents kept passing the task on: {' > '.join(route)}.")


def transferred(name: str) -> str:
    return f"The {name} now has control."


def from_control(example: Example) -> Example:
    """A later turn starts with whoever answered the last, unless a colleague must act first."""
    if not example.follows:
        return example
    for index, step in enumerate(example.steps):
        if step.role == example.follows.steps[-1].role:
            return replace(example, steps=example.steps[index:])
        if step.actions:
            break
    return example


def as_transfers(example: Example, role: Role) -> Exchange:
    """The example up to this role's last step, which is all that it would have seen."""
    last = max(i for i, step in enumerate(example.steps) if step.role == role.name)
    actions = list(example.steps[0].actions)
    for index, (step, following) in enumerate(pairwise(example.steps[: last + 2])):
        if following.role != step.role:
            note = {"note": step.output}
            actions.append(Action(TRANSFER + following.role, note, transferred(following.role)))
        if index < last:
            actions += following.actions
    return Exchange(example.input, actions, example.output)


def build(team: Team, transfers: PositiveInt | None = None) -> Agent:
    def protocol(role: Role) -> str:
        return (LAST_PROTOCOL if role is team.roles[-1] else PROTOCOL).format(name=role.name)

    agents = {
        role.name: team.worker(
            role.name,
            f"{protocol(role)}\n{role.instructions}",
            tools=role.tools,
            signals=[
                Signal(TRANSFER + other.name, other.description, "note")
                for other in team.roles
                if other is not role
            ],
            examples=[
                as_transfers(example, role)
                for example in map(from_control, team.protocol_examples)
                if any(step.role == role.name for step in example.steps)
            ],
            answers=True,
        )
        for role in team.roles
    }
    return Handoff(agents, transfers or 2 * len(team.roles))
