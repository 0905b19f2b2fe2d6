"""Independent runs of one pattern, and the majority wins. The control for merely spending more."""

from collections import Counter
from dataclasses import dataclass

from pydantic import PositiveInt

from patternbench import Agent, Context, StepResult, Team

WORTH_SEARCHING = ["k=5"]


@dataclass
class Vote:
    voter: Agent
    k: int
    name: str = "vote"

    @property
    def usual_calls(self) -> int:
        return self.k * getattr(self.voter, "usual_calls", 1)

    async def execute(self, input: str, ctx: Context) -> StepResult:
        candidates = await ctx.compete([(self.voter, input)] * self.k)
        finished = [candidate for candidate in candidates if candidate.result.success]
        # Two replies with no answer in them do not agree on anything.
        ballots = [candidate for candidate in finished if candidate.key is not None] or finished
        if not ballots:
            return candidates[0].result
        votes = Counter(ballot.key for ballot in ballots)
        most = max(votes.values())
        if list(votes.values()).count(most) > 1:
            ctx.mark("tie")
        return await ctx.adopt(next(ballot for ballot in ballots if votes[ballot.key] == most))


def build(team: Team, k: PositiveInt = 3, of: str = "single") -> Agent:
    return Vote(team.pattern(of), k)
