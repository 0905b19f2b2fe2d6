"""The steps that searches have taken, kept beside their cassettes.

A search follows them before it decides anything. So it resumes and replays exactly, even where
another machine's arithmetic, or a later release, would have decided otherwise.
"""

from collections import defaultdict
from pathlib import Path
from typing import Literal

from patternbench.cassettes.lines import read_lines, write_lines
from patternbench.models.settings import Settings


class Step(Settings):
    format: Literal[1] = 1
    after: str
    """A digest of the search's settings, and of all its steps and results before this one."""
    cap: float
    stage: Literal["choose", "check", "end"]
    tasks: dict[str, int] = {}
    """How many of the stage's tasks each design will have run."""
    pick: str | None = None
    kept: float = 0
    """Of the cap, for the check."""
    paid_until_cut: float | None = None
    """Where the cap cut a step short, this one has the trials that ended, and what all had cost."""


class Journal:
    def __init__(self, folder: Path | None = None, recording: str | None = None) -> None:
        """Only a recording writes, and only to a file of its own, so that branches merge."""
        self._path = folder / f"search+{recording}.jsonl" if folder and recording else None
        self._own: list[Step] = []
        self._steps: dict[str, list[Step]] = defaultdict(list)
        for path in sorted(folder.glob("search+*.jsonl")) if folder else ():
            for step in read_lines(path, Step):
                self._steps[step.after].append(step)

    def next_step(self, state: str, cap: float) -> Step | None:
        """A step that was taken under a lower cap has been paid for, so it is taken again."""
        steps = [step for step in self._steps[state] if step.cap <= cap]
        return max(
            steps, key=lambda step: (step.cap, step.paid_until_cut is not None), default=None
        )

    def add(self, step: Step) -> None:
        if self._path:
            self._own.append(step)
            write_lines(self._path, self._own)
