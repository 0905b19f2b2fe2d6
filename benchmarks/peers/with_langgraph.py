"""One node and no checkpointer, so it writes no log."""

import asyncio
import json
from pathlib import Path

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from openai import DefaultAioHttpClient


async def main():
    model = ChatOpenAI(model="m", http_async_client=DefaultAioHttpClient())

    async def answer(state):
        return {"messages": [await model.ainvoke(state["messages"])]}

    graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile()
    tasks = iter(Path("tasks.jsonl").read_text().splitlines())

    async def work():
        for task in map(json.loads, tasks):
            state = await graph.ainvoke({"messages": [("user", task["input"])]})
            assert task["expected"] in state["messages"][-1].content

    await asyncio.gather(*(work() for _ in range(64)))


asyncio.run(main())
