"""Three scripted models at three prices. The middle one is as good as the dear one."""

import json
import random
import re

from loopback import cooperative

PRICES = {"small": 0.2, "middle": 1, "large": 5}
SKILLS = {"small": 0.45, "middle": 0.8, "large": 0.8}
TOML = "".join(
    f"models.{name}.price = {{ input = {price}, output = {4 * price} }}\n"
    for name, price in PRICES.items()
)


def question(asked):
    return int(re.findall(r"Question (\d+)", json.dumps(asked.messages))[-1])


def first_choices(schema):
    return {key: kind.get("enum", [True])[0] for key, kind in schema.get("properties", {}).items()}


def serve(bench, tasks, skills=SKILLS, luck=0.3):
    """A task is hard for all alike, but for a share of luck that differs by model."""

    def answer(asked):
        number, model = question(asked), asked.body["model"]
        own = random.Random(f"{number} {model}")
        hardness = own.random() if own.random() < luck else random.Random(number).random()
        return "Answer: 42" if hardness < skills[model] else "Answer: 7"

    follow = cooperative(answer)
    bench.server.script = lambda asked: (
        json.dumps(first_choices(asked.schema)) if asked.schema else follow(asked)
    )
    bench.write("bench.toml", TOML)
    return bench.tasks(count=tasks)


def bill(server):
    """What the server has been paid, in dollars."""
    return sum(PRICES[model] * (input + 4 * output) / 1e6 for model, input, output in server.served)
