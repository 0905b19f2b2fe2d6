"""Timing whole processes, from start to exit."""

import compileall
import json
import os
import subprocess
import sys
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

ROOT = Path(__file__).resolve().parent.parent
PATTERNBENCH = [sys.executable, str(ROOT / "bench.py")]


@dataclass(order=True)
class Timed:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def compile_bytecode():
    """Or start-up would measure the compiler, wherever PYTHONDONTWRITEBYTECODE is set."""
    for folder in (
        sysconfig.get_path("purelib"),
        *(ROOT / name for name in ("src", "patterns", "tasks")),
    ):
        compileall.compile_dir(folder, quiet=2, workers=0)


def timed(command, folder, **variables):
    with TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=os.environ | variables, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-3000:]}")
    return Timed(seconds, usage.ru_maxrss / 1024)


def write_tasks(folder, count, turns=1):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "tasks.jsonl").open("w") as file:
        for number in range(count):
            said = [f"Question {number}.{turn}: what is six times seven?" for turn in range(turns)]
            task = {"id": f"t{number}", "input": said if turns > 1 else said[0], "expected": "42"}
            file.write(json.dumps(task) + "\n")
    return folder
