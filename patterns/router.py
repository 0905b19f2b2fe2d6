"""One cheap call picks who takes the task. There is no transfer afterwards."""

import json
from dataclasses import dataclass

from patternbench import Agent, Context, Example, Exchange, Role, StepResult, Team, object_of

ROUTE = """You pass the user's message to one colleague, who must finish the task alone. {advice}
{colleagues}

Reply with JSON: {{"to": "<the colleague's name>"}}"""
BY_ROLE = "Pick the one whose job it is:"
BY_STRENGTH = "Each costs more and can do more than the one before. Pick the first who will do:"
GENERALIST = "generalist"


@dataclass
class Router:
    router: Agent
    routes: dict[str, Agent]
    name: str = "router"

    @property
    def usual_calls(self) -> int:
        return 1 + max(getattr(route, "usual_calls", 1) for route in self.routes.values())

    async def execute(self, input: str, ctx: Context) -> StepResult:
        choice = await ctx.run(self.router, input)
        return await ctx.run(self.routes[choice.data["to"]], input) if choice.success else choice


def taker(example: Example) -> str:
    roles = {step.role for step in example.steps}
    return roles.pop() if len(roles) == 1 else GENERALIST


def specialist(team: Team, role: Role) -> Agent:
    own = [one for one in team.examples if taker(one) == role.name]
    examples = [Exchange(one.input, one.actions, one.output) for one in own]
    return team.worker(
        role.name, role.instructions, tools=role.tools, examples=examples, answers=True
    )


def build(team: Team, to: str | None = None) -> Agent:
    """`to` names designs, from the cheapest up, as in `single+debate`. By default, the roles."""
    if to:
        routes = {name: team.nested(name, name) for name in to.split("+")}
        advice, colleagues, examples = BY_STRENGTH, list(routes), []
    else:
        routes = {role.name: specialist(team, role) for role in team.roles}
        # Without one, a task that needs two roles would be lost before it began.
        routes[GENERALIST] = team.soloist(GENERALIST)
        advice, colleagues = BY_ROLE, [f"{role.name}: {role.description}" for role in team.roles]
        colleagues.append(f"{GENERALIST}: Takes a task that needs several of the others.")
        examples = [
            Exchange(one.input, [], json.dumps({"to": taker(one)}))
            for one in team.protocol_examples
        ]
    router = team.worker(
        "router",
        ROUTE.format(advice=advice, colleagues="\n".join(f"- {one}" for one in colleagues)),
        schema=object_of(to={"type": "string", "enum": list(routes)}),
        examples=examples,
        coordination=True,
    )
    return Router(router, routes)
