"""An ordinary OpenAI Agents SDK app: triage hands the question to a specialist."""

import os
import sys

from agents import Agent, Runner, function_tool

MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")


@function_tool
def multiply(a: float, b: float) -> float:
    """Multiply two numbers."""
    return a * b


mathematician = Agent(
    name="mathematician",
    instructions="You are a mathematician. End your reply with `Answer: <number>`.",
    tools=[multiply],
    model=MODEL,
)
triage = Agent(
    name="triage",
    instructions="You are a receptionist. Hand any sum to the mathematician.",
    handoffs=[mathematician],
    model=MODEL,
)

print(Runner.run_sync(triage, sys.stdin.read()).final_output)
