"""The search on finished tables, where the right answer is known."""

import json
import subprocess
import sys

import numpy as np
import pytest
from search_shapes import SHAPES, simulated
from search_tables import Table, search_table
from workbench import ROOT

from patternbench.results.criteria import Criteria

BEST_QUALITY = Criteria(margin=0)


def test_the_benchmark_finds_the_cheapest_leader_of_a_published_table(public_data):
    table = public_data / "agentopt-bfcl.csv"
    flags = ["--share", "0.12", "--seeds", "5", "--failure-cost", "0.10"]
    printed = subprocess.check_output(
        [sys.executable, ROOT / "benchmarks/search.py", table, *flags]
    )
    found = json.loads(printed.splitlines()[-1])
    assert found["cost"] == pytest.approx(0.0095, abs=0.002)
    assert found["quality"] > 0.68 and found["spent_share"] <= 0.12


@pytest.mark.parametrize("shape", SHAPES)
def test_held_out_grades_never_sway_the_pick_and_the_cap_holds(shape):
    table, _ = simulated(shape, seed=1, models=4, tasks=100)
    cap = 0.2 * table.whole_cost
    first = search_table(table, BEST_QUALITY, cap)
    table.grades[:, first.problem.held_out] = 1 - table.grades[:, first.problem.held_out]
    second = search_table(table, BEST_QUALITY, cap)
    assert (first.pick, first.choosing.counts.tolist()) == (
        second.pick,
        second.choosing.counts.tolist(),
    )
    assert first.checked and first.purse.spent <= cap


def test_a_best_design_that_fails_its_first_tasks_is_still_found():
    rng = np.random.default_rng(0)
    grades = np.tile(rng.random(200) < 0.6, (6, 1)).astype(float)
    grades[:, :2], grades[5] = 1, np.arange(200) >= 2
    table = Table([f"agent=m{n}" for n in range(6)], grades, np.full(grades.shape, 0.001))
    assert search_table(table, BEST_QUALITY, 0.5 * table.whole_cost).pick == 5


def test_trials_with_no_grade_do_not_cost_the_other_designs_their_tasks():
    table, rates = simulated("dearest is best", seed=0, models=4)
    table.grades[np.random.default_rng(0).random(table.grades.shape) < 0.2] = np.nan
    assert (
        rates[search_table(table, BEST_QUALITY, 0.3 * table.whole_cost).pick] > rates.max() - 0.04
    )


def test_free_designs_and_designs_that_never_differ_are_no_trouble():
    costs = np.tile([[0.002], [0], [0.001]], 50)
    for grade in (0, 1):
        table = Table(["a", "b", "c"], np.full(costs.shape, float(grade)), costs)
        assert search_table(table, Criteria(), table.whole_cost).pick == 1
