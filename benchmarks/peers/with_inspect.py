"""With no display and no real-time log, as its docs advise for large runs."""

import os

from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import includes
from inspect_ai.solver import generate

os.environ |= {"BENCH_BASE_URL": os.environ["OPENAI_BASE_URL"], "BENCH_API_KEY": "none"}
dataset = json_dataset("tasks.jsonl", FieldSpec(target="expected"))
task = Task(dataset, solver=generate(cache=True), scorer=includes())
(log,) = eval(task, "openai-api/bench/m", max_connections=64, display="none", log_realtime=False)
assert log.results.scores[0].metrics["accuracy"].value == 1
