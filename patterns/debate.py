"""Answer, critique, revise. A judge then picks among the first and the revised answers."""

from dataclasses import dataclass

from pydantic import PositiveInt

from patternbench import (
    Agent,
    Candidate,
    Context,
    Example,
    Exchange,
    StepResult,
    Team,
    Worker,
    briefing,
    describe,
    object_of,
)

WORTH_SEARCHING = ["debaters=2"]

CRITIC = """You review a colleague's attempt. The colleague had these instructions:
{rules}

In one or two sentences, name any mistake in the attempt, or say that there is none."""
JUDGE = """You judge numbered attempts at a task. They were made under these instructions:
{rules}

Pick the attempt that is right. Reply with JSON: {{"best": <its number>}}"""
REDO = "Nothing in that attempt has taken effect. Do the whole task again, without its mistakes."

QUESTION = "How many minutes are there in 2 hours?"
RIGHT, WRONG = "2 hours are 120 minutes.", "2 hours are 200 minutes."


@dataclass
class Debate:
    debater: Agent
    critic: Agent
    reviser: Agent
    judges: dict[int, Worker]
    """By the number of attempts, so that the schema allows no other number."""
    rounds: int
    debaters: int
    name: str = "debate"

    @property
    def usual_calls(self) -> int:
        return self.debaters * (1 + 2 * self.rounds) + 1

    async def execute(self, input: str, ctx: Context) -> StepResult:
        first = latest = await ctx.compete([(self.debater, input)] * self.debaters)
        for _ in range(self.rounds):
            reviews = [(self.critic, briefing(input, [("attempt", str(c))])) for c in latest]
            jobs = []
            for own, critique in zip(latest, await ctx.parallel(reviews), strict=True):
                if not critique.success:
                    return critique
                rivals = [("rival", str(other)) for other in latest if other is not own]
                jobs.append((self.reviser, redo(input, str(own), critique.output, rivals)))
            latest = await ctx.compete(jobs)
        return await self.pick(input, [*first, *latest], ctx)

    async def pick(self, input: str, candidates: list[Candidate], ctx: Context) -> StepResult:
        # Shuffled, because judges favour a position.
        finalists = ctx.shuffled(c for c in candidates if c.result.success)
        if len(finalists) < 2:
            return await ctx.adopt(finalists[0]) if finalists else candidates[-1].result
        ruling = await ctx.run(self.judges[len(finalists)], numbered(input, *map(str, finalists)))
        if not ruling.success:
            return ruling
        return await ctx.adopt(finalists[int(ruling.data["best"]) - 1])


def redo(input: str, attempt: str, critique: str, rivals: list[tuple[str, str]]) -> str:
    return briefing(input, [*rivals, ("attempt", attempt), ("critic", critique), ("next", REDO)])


def numbered(input: str, *attempts: str) -> str:
    return briefing(input, [(f"attempt {n}", text) for n, text in enumerate(attempts, 1)])


def build(team: Team, rounds: PositiveInt = 1, debaters: PositiveInt = 1) -> Agent:
    def as_revision(example: Example) -> str:
        return redo(example.input, describe(example.actions, example.output), "No mistake.", [])

    rules = f"{team.rules}\n{team.answer_format}".strip()
    mistake = "An hour has 60 minutes, not 100, so it should be 120."
    critique = Exchange(briefing(QUESTION, [("attempt", WRONG)]), [], mistake)
    ruling = Exchange(numbered(QUESTION, WRONG, RIGHT), [], '{"best": 2}')
    judges = {
        count: team.worker(
            "judge",
            JUDGE.format(rules=rules),
            schema=object_of(best={"type": "integer", "enum": list(range(1, count + 1))}),
            examples=[ruling],
            coordination=True,
        )
        for count in range(2, 2 * debaters + 1)
    }
    critic = team.worker(
        "critic", CRITIC.format(rules=rules), examples=[critique], coordination=True
    )
    reviser = team.soloist("reviser", as_revision)
    return Debate(team.soloist("debater"), critic, reviser, judges, rounds, debaters)
