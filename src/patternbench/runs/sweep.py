"""One suite as several: one for each value of a knob."""

from dataclasses import replace

from patternbench.errors import InputError, explain_crash
from patternbench.runs.suite_source import NamedSuite
from patternbench.suites.suite import Knob
from patternbench.text import unknown

EXAMPLES = "examples"
"""A knob of any suite that has worked examples."""


def sweep_points(named: NamedSuite, asked: str) -> list[NamedSuite]:
    """`asked` is `NAME=1,2,3`, or `NAME` for its usual values, or empty for the suite's first."""
    suite = named.suite
    knobs = dict(suite.knobs)
    if suite.examples and EXAMPLES not in knobs:
        most = len(suite.examples)
        knobs[EXAMPLES] = Knob(
            sorted({0, most // 2, most}), lambda n: replace(suite, examples=suite.examples[:n])
        )
    name, _, listed = asked.partition("=")
    if not knobs:
        raise InputError(f"The suite '{named.name}' has no knob to sweep.")
    if (name := name or next(iter(knobs))) not in knobs:
        raise InputError(unknown("knob", name, knobs))
    if not all(value.strip().isdecimal() for value in listed.split(",") if listed):
        raise InputError(f"--knob: write whole numbers, as in {name}=1,2,4.")
    points = []
    for value in sorted(set(map(int, listed.split(",")) if listed else knobs[name].values)):
        try:
            points.append(replace(named, suite=knobs[name].build(value), knob=(name, value)))
        except Exception as error:
            raise InputError(f"{name} cannot be {value}. {explain_crash(error)}") from None
    return points
