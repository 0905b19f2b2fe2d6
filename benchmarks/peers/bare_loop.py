import asyncio
import json
from pathlib import Path

from openai import AsyncOpenAI, DefaultAioHttpClient


async def main():
    tasks = iter(Path("tasks.jsonl").read_text().splitlines())
    async with AsyncOpenAI(http_client=DefaultAioHttpClient()) as client:

        async def work():
            for task in map(json.loads, tasks):
                messages = [{"role": "user", "content": task["input"]}]
                reply = await client.chat.completions.create(model="m", messages=messages)
                assert task["expected"] in reply.choices[0].message.content

        await asyncio.gather(*(work() for _ in range(64)))


asyncio.run(main())
