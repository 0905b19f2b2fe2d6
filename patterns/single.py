"""One agent with every role's instructions, tools and examples. The baseline."""

from patternbench import Agent, Team


def build(team: Team) -> Agent:
    return team.soloist("single")
