"""A cheap design answers first. The task goes to a dearer one only when that is in doubt."""

from dataclasses import dataclass

from pydantic import PositiveInt

from patternbench import (
    Agent,
    Candidate,
    Context,
    Exchange,
    StepResult,
    Team,
    briefing,
    object_of,
)

WORTH_SEARCHING = ["samples=1:check=true"]

CHECK = """You check a colleague's attempt. The colleague had these instructions:
{rules}

Say whether the attempt is right. Reply with JSON: {{"right": <true or false>}}"""
QUESTION = "How many minutes are there in 2 hours?"
RULINGS = {"2 hours are 200 minutes.": "false", "2 hours are 120 minutes.": "true"}


@dataclass
class Cascade:
    lower: Agent
    upper: Agent
    checker: Agent | None
    samples: int
    name: str = "cascade"

    @property
    def usual_calls(self) -> int:
        lower, upper = (getattr(level, "usual_calls", 1) for level in (self.lower, self.upper))
        return self.samples * lower + bool(self.checker) + upper

    async def execute(self, input: str, ctx: Context) -> StepResult:
        candidates = await ctx.compete([(self.lower, input)] * self.samples)
        if await self.is_in_doubt(input, candidates, ctx):
            ctx.mark("went up")
            return await ctx.run(self.upper, input)
        ctx.mark("stayed")
        return await ctx.adopt(candidates[0])

    async def is_in_doubt(self, input: str, candidates: list[Candidate], ctx: Context) -> bool:
        answers = {one.key if one.result.success else None for one in candidates}
        if None in answers or len(answers) > 1:
            return True
        if not self.checker:
            return False
        ruling = await ctx.run(self.checker, shown(input, str(candidates[0])))
        return not (ruling.success and ruling.data["right"])


def shown(input: str, attempt: str) -> str:
    return briefing(input, [("attempt", attempt)])


def build_checker(team: Team) -> Agent:
    return team.worker(
        "checker",
        CHECK.format(rules=f"{team.rules}\n{team.answer_format}".strip()),
        schema=object_of(right={"type": "boolean"}),
        examples=[
            Exchange(shown(QUESTION, attempt), [], f'{{"right": {right}}}')
            for attempt, right in RULINGS.items()
        ],
        coordination=True,
    )


def build(
    team: Team,
    first: str = "single",
    then: str | None = None,
    samples: PositiveInt = 2,
    check: bool = False,
) -> Agent:
    # On one model, a single agent would be no stronger than the one that was in doubt.
    has_one_model = team.models.get("lower") == team.models.get("upper")
    lower = team.nested("lower", first)
    upper = team.nested("upper", then or ("debate" if has_one_model else "single"))
    return Cascade(lower, upper, build_checker(team) if check else None, samples)
