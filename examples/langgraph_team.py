"""An ordinary LangGraph app: a supervisor over two workers."""

import os
import sys

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph_supervisor import create_supervisor

model = ChatOpenAI(model=os.environ.get("OPENAI_MODEL", "gpt-4o-mini"))


def multiply(a: float, b: float) -> float:
    """Multiply two numbers."""
    return a * b


workers = [
    create_agent(model, [multiply], name="mathematician", system_prompt="You are a mathematician."),
    create_agent(model, [], name="writer", system_prompt="You are a writer."),
]
prompt = "You are a supervisor. Delegate, then end your reply with `Answer: <number>`."
app = create_supervisor(workers, model=model, prompt=prompt).compile()

result = app.invoke({"messages": [{"role": "user", "content": sys.stdin.read()}]})
print(result["messages"][-1].content)
