"""One agent checks and revises its own answer, in one context. The control for debate."""

from dataclasses import dataclass, replace

from pydantic import PositiveInt

from patternbench import Agent, Context, StepResult, Team, Thread, Worker

CHECK = """Check your attempt against your instructions. In one or two sentences, name any mistake \
in it, or say that there is none."""
REDO = "Nothing in that attempt has taken effect. Do the whole task again, without its mistakes."


@dataclass
class CheckedAttempt:
    """Leaves the attempt and its check in the thread, ready for the next attempt."""

    attempt: Worker
    check: Worker
    thread: Thread
    name: str = "attempt"

    async def execute(self, input: str, ctx: Context) -> StepResult:
        attempt = await ctx.advance(self.attempt, self.thread)
        if not attempt.success:
            return attempt
        self.thread.follow_up(attempt.output, CHECK)
        check = await ctx.advance(self.check, self.thread)
        if not check.success:
            return check
        self.thread.follow_up(check.output, REDO)
        return attempt


@dataclass
class Refine:
    answer: Worker
    check: Worker
    revise: Worker
    rounds: int
    name: str = "refine"

    @property
    def usual_calls(self) -> int:
        return 1 + 2 * self.rounds

    async def execute(self, input: str, ctx: Context) -> StepResult:
        thread, worker = Thread(input), self.answer
        for _ in range(self.rounds):
            # On a copy of the world, so that a wrong write can be taken back, as in a debate.
            (tried,) = await ctx.compete([(CheckedAttempt(worker, self.check, thread), input)])
            if not tried.result.success:
                return tried.result
            worker = self.revise
        return await ctx.advance(self.revise, thread)


def build(team: Team, rounds: PositiveInt = 1) -> Agent:
    agent = team.soloist("refine")
    return Refine(
        answer=replace(agent, name="answer"),
        check=replace(agent, name="check", coordination=True),
        revise=replace(agent, name="revise"),
        rounds=rounds,
    )
