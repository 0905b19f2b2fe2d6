"""The roles in order. Each sees the user's words and what the earlier roles said."""

from dataclasses import dataclass, replace

from patternbench import Agent, Context, StepResult, Team, briefing


@dataclass
class Pipeline:
    steps: list[Agent]
    name: str = "pipeline"

    @property
    def usual_calls(self) -> int:
        return len(self.steps)

    async def execute(self, input: str, ctx: Context) -> StepResult:
        notes: list[tuple[str, str]] = []
        for step in self.steps:
            brief = briefing(input, notes)
            result = await ctx.run(step, brief)
            if not result.success:
                error = f"Step '{step.name}' failed: {result.error} Its input was: {brief}"
                return replace(result, error=error)
            notes.append((step.name, result.output))
        return result


def build(team: Team) -> Agent:
    return Pipeline([team.member(role) for role in team.roles])
