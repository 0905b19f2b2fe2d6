import json
import signal
import time
import tomllib
from dataclasses import replace
from itertools import pairwise

import pytest
import three_models
from loopback import Say, error
from three_models import bill, question

import patternbench

MODELS = "small,middle,large"
THREE = ("--patterns", "single,vote,pipeline")


def flags(bench, *more):
    return [
        "search",
        "tasks.jsonl",
        "--model",
        MODELS,
        "--record",
        "--base-url",
        bench.server.url,
        *map(str, more),
    ]


def search(bench, *more, status=0):
    return bench(*flags(bench, *more), status=status)


def replay(bench, *more, status=0):
    return bench("search", "tasks.jsonl", "--model", MODELS, *more, status=status)


def searched(ran):
    return json.loads((ran.folder / "summary.json").read_bytes())["run"]["suites"][0]["search"]


def test_it_picks_one_agent_on_the_middle_model_for_a_third_of_the_grid(bench, server):
    three_models.serve(bench, 300, luck=0)
    ran = search(bench, *THREE, "--max-cost", 100)
    spent = bill(server)
    assert ran.suite["best_bet"]["name"] == "single:model=middle"
    assert searched(ran)["spent"] == pytest.approx(spent) and searched(ran)["is_settled"]
    sample = bench("run", *flags(bench, *THREE, "--limit", 5)[1:])
    assert spent < sample.total("cost_usd") / 5 * 300 / 3


def test_the_reported_tasks_were_run_by_the_pick_and_the_baseline_alone(bench, server):
    three_models.serve(bench, 100)
    ran = search(bench, *THREE, "--max-cost", 0.5)
    reported = {int(row["task"][1:]) for row in ran.rows}
    on_those = [asked for asked in server.asked if question(asked) in reported]
    assert len(reported) == 20 and len(on_those) == ran.total("calls")
    assert server.asked[-len(on_those) :] == on_those
    assert [one["name"] for one in ran.suite["patterns"]] == [
        "single:model=small",
        searched(ran)["pick"],
    ]
    assert "On 20 tasks that played no part in the choice" in ran.text


def test_tasks_of_one_group_are_never_on_both_sides(bench, server):
    three_models.serve(bench, 1)
    bench.tasks(
        *(
            {"id": n, "input": f"Question {n}?", "expected": 42, "group": f"g{n // 3}"}
            for n in range(60)
        )
    )
    ran = search(bench, "--patterns", "single", "--max-cost", 1)
    tasks = {int(row["task"]) for row in ran.rows}
    assert len(tasks) == 3 * len({task // 3 for task in tasks}) == 12


@pytest.mark.parametrize("cap", [0.004, 0.01, 0.03])
def test_it_finishes_within_its_cap_and_replays_to_the_same_result(bench, server, cap):
    three_models.serve(bench, 100)
    ran = search(bench, "--max-cost", cap)
    assert 0.4 * cap < bill(server) <= cap and "The cap ended the search." in ran.text
    calls, again = server.calls, replay(bench, "--max-cost", cap)
    assert (again.csv, again.suite, searched(again)) == (ran.csv, ran.suite, searched(ran))
    search(bench, "--max-cost", cap)
    assert server.calls == calls


def test_a_raised_cap_goes_on_and_holds_for_both_runs_together(bench, server):
    three_models.serve(bench, 200)
    first = search(bench, *THREE, "--max-cost", 0.01)
    assert "cannot be replayed" in replay(bench, *THREE, "--max-cost", 0.03, status=2).text
    second = search(bench, *THREE, "--max-cost", 0.03)
    assert 0.02 < bill(server) == pytest.approx(searched(second)["spent"]) and bill(server) <= 0.03
    before, after = (
        {d["name"]: d["tasks"] for d in searched(r)["designs"]} for r in (first, second)
    )
    assert all(after[name] >= tasks for name, tasks in before.items()) and after != before
    for cap, ran in ((0.01, first), (0.03, second)):
        assert searched(replay(bench, *THREE, "--max-cost", cap)) == searched(ran)


def test_it_resumes_after_a_kill_and_ends_where_it_would_have(bench, server):
    three_models.serve(bench, 100)
    whole = search(bench, *THREE, "--max-cost", 0.02, "--cassettes", "whole")
    calls, process = server.calls, bench.start(*flags(bench, *THREE, "--max-cost", 0.02))
    while server.calls < 1.4 * calls and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    assert searched(search(bench, *THREE, "--max-cost", 0.02)) == searched(whole)
    assert server.calls <= 2 * calls + 8  # Those in flight at the kill.


def test_an_outage_leaves_it_unfinished_and_is_no_mark_against_a_design(bench, server):
    three_models.serve(bench, 100)
    whole, script = search(bench, *THREE, "--max-cost", 0.02, "--cassettes", "whole"), server.script
    calls = server.calls
    server.script = lambda asked: (
        error(503, "Busy.") if server.calls > 1.3 * calls else script(asked)
    )
    assert "Run the same command again" in search(bench, *THREE, "--max-cost", 0.02, status=3).text
    server.script = script
    assert searched(search(bench, *THREE, "--max-cost", 0.02)) == searched(whole)


def test_a_trial_that_runs_away_is_cut_off_before_the_cap(bench, server):
    three_models.serve(bench, 400)
    script, cap = server.script, 0.02
    server.script = lambda asked: (
        Say(calls=[("again", {})]) if bill(server) > 0.9 * cap else script(asked)
    )
    ran = search(bench, "--patterns", "single", "--max-cost", cap)
    assert searched(ran)["spent"] == pytest.approx(bill(server)) and bill(server) <= cap
    assert searched(replay(bench, "--patterns", "single", "--max-cost", cap)) == searched(ran)


def test_with_no_prices_it_takes_a_cap_on_calls(bench, server):
    three_models.serve(bench, 100)
    bench.write("bench.toml", "")
    assert "--max-calls" in search(bench, *THREE, "--max-cost", 1, status=2).text
    assert "needs a cap" in search(bench, *THREE, status=2).text
    assert server.calls == 0
    ran = search(bench, *THREE, "--max-calls", 200)
    assert 150 < server.calls == searched(ran)["spent"] <= 200


@pytest.mark.parametrize(
    ("goal", "model"),
    [
        (("--failure-cost", 0.0001), "small"),
        (("--failure-cost", 1), "large"),
        (("--margin", 40), "middle"),
        (("--cost-ceiling", 0.0004), "middle"),
    ],
)
def test_the_goal_decides_the_pick(bench, goal, model):
    three_models.serve(bench, 150, {"small": 0.3, "middle": 0.65, "large": 0.95})
    ran = search(bench, "--patterns", "single", "--max-cost", 1, *goal)
    assert ran.suite["best_bet"]["name"] == f"single:model={model}"


def test_a_design_over_the_latency_ceiling_is_dropped(bench, server):
    three_models.serve(bench, 40, {"small": 0.2, "middle": 1, "large": 1})
    script = server.script
    server.script = lambda asked: Say(script(asked), delay=0.6 * (asked.body["model"] == "middle"))
    ran = search(bench, "--patterns", "single", "--max-cost", 1, "--latency-ceiling", 0.5)
    fates = {one["name"]: one["fate"] for one in searched(ran)["designs"]}
    assert (fates["single:model=middle"], fates["single:model=large"]) == ("too slow", "picked")


def test_nothing_is_shipped_where_nothing_is_within_the_ceilings(bench):
    three_models.serve(bench, 20)
    ran = search(bench, "--patterns", "single", "--max-cost", 1, "--cost-ceiling", 1e-9)
    assert ran.suite["best_bet"] is None and "no design within your ceilings" in ran.text


def test_a_pick_that_fails_its_check_is_not_shipped(bench, server):
    three_models.serve(bench, 100, {"small": 0.6, "middle": 1, "large": 0.6})
    held_out = {row["task"] for row in search(bench, "--patterns", "single", "--max-cost", 1).rows}
    script = server.script

    def turned(asked):
        is_held_out = f"t{question(asked)}" in held_out
        return "Answer: 7" if is_held_out and asked.body["model"] == "middle" else script(asked)

    server.script = turned
    ran = search(bench, "--patterns", "single", "--max-cost", 1, "--cassettes", "turned")
    assert (
        "Ship single:model=small. The search picked single:model=middle, which failed" in ran.text
    )


def test_a_graph_gets_a_model_for_each_node_and_its_pick_can_be_pasted(bench, server):
    three_models.serve(bench, 60)
    server.script = lambda asked: (
        "Answer: 42"
        if asked.body["model"] == "large" or asked.user.startswith("Note")
        else "Answer: 7"
    )

    def llm(id):
        config = {"inputs": {"q": "start.input"}, "prompt": f"{id.title()} {{{{ q }}}}"}
        return {"id": id, "type": "llm", "config": config}

    nodes = [{"id": "start", "type": "trigger"}, llm("note"), llm("solve")]
    ids = [node["id"] for node in nodes]
    edges = [{"from": a, "to": b} for a, b in pairwise(ids)]
    bench.write(
        "flow.json", json.dumps({"graph_id": "flow", "version": 1, "nodes": nodes, "edges": edges})
    )
    found = searched(search(bench, "--patterns", "flow.json", "--max-cost", 1))
    assert len(found["designs"]) == 9 and found["pick"] == "flow.json:model=small:solve=large"
    assert tomllib.loads(found["toml"])["patterns"]["pick"]["models"] == {"solve": "large"}
    bench.write("bench.toml", three_models.TOML + found["toml"])
    again = bench("run", "tasks.jsonl", "--patterns", "pick", "--record", "--base-url", server.url)
    assert {(row["success"], row["model"]) for row in again.rows} == {("1", "large+small")}


def test_the_space_has_settings_and_mixes_and_can_be_narrowed(bench):
    three_models.serve(bench, 20)

    def names(*more):
        return {
            one["name"] for one in searched(search(bench, "--max-cost", 0.03, *more))["designs"]
        }

    assert {"vote:k=5:model=small", "supervisor:model=small:lead=large"} < names()
    assert "cascade:model=small:upper=large" in names()
    assert len(names("--patterns", "pipeline")) == 27
    assert len(names("--patterns", "pipeline:solver=large")) == 9
    assert len(names("--patterns", "pipeline,vote:k=2", "--no-mixing")) == 6


def test_the_result_is_an_ordinary_run_that_says_when_the_question_has_changed(bench, server):
    three_models.serve(bench, 50)
    result = patternbench.search(
        "tasks.jsonl",
        model=MODELS.split(","),
        patterns="single",
        max_cost=1,
        record=True,
        base_url=server.url,
    )
    page = result.save("saved").read_text()
    assert "How the search chose" in page and "[patterns.pick]" in page
    assert patternbench.load("saved").summary == result.summary
    command = result.summary["run"]["command"]
    assert bench(*command.split()[1:]).suite == result.summary["suites"][0]
    other = bench("report", "saved", "--margin", 1).suite
    assert other["verdict"][0].startswith("The search chose under other settings")
    assert not other["best_bet"]["proven"]


def test_too_few_tasks_too_many_designs_and_too_low_a_cap_are_refused(bench, server):
    three_models.serve(bench, 9)
    assert "at least 10 tasks" in search(bench, "--max-cost", 1, status=2).text
    bench.tasks(count=20)
    many = ",".join(f"m{n}" for n in range(9))
    assert "at most 1,000" in search(bench, "--max-calls", 9, "--model", many, status=2).text
    assert "too low" in search(bench, "--max-cost", 1e-7, status=2).text
    assert server.calls == 0


@pytest.mark.parametrize("cap", [0.03, 0.05, 0.08])
def test_with_max_tokens_long_replies_neither_pass_the_cap_nor_leave_it_with_no_pick(
    bench, server, cap
):
    three_models.serve(bench, 200)
    limits = "".join(f"models.{name}.max_tokens = 500\n" for name in three_models.PRICES)
    bench.write("bench.toml", three_models.TOML + limits)
    script = server.script
    server.script = lambda asked: "Well. " * 300 * (question(asked) % 12 == 5) + script(asked)
    ran = search(bench, *THREE, "--max-cost", cap)
    assert ran.suite["best_bet"] and cap / 2 < bill(server) <= cap
    assert searched(replay(bench, *THREE, "--max-cost", cap)) == searched(ran)


def test_one_agent_on_each_model_gets_a_fair_try_and_agents_that_never_run_do_not_mislead(bench):
    three_models.serve(bench, 200)
    follow = bench.server.script  # A lead that answers by itself, and a first role that does too.
    bench.server.script = lambda asked: follow(replace(asked, body=asked.body | {"tools": []}))
    found = searched(search(bench, "--max-cost", 0.4))
    tasks = {one["name"]: one["tasks"] for one in found["designs"]}
    assert min(tasks[f"single:model={model}"] for model in three_models.PRICES) >= 15
    assert found["designs"][0]["cost"] < 0.0002 and found["designs"][0]["quality"] > 0.7


def test_the_chart_takes_a_cost_at_the_edge_of_its_axis(bench, server):
    usage = {"usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    server.script = lambda asked: Say("Answer: 42", body=usage)
    bench.write("bench.toml", "models.m.price = { input = 1, output = 1 }")
    bench.tasks(count=10)
    assert (
        "Ship single" in search(bench, "--model", "m", "--patterns", "single", "--max-cost", 1).text
    )


def test_a_very_low_cap_advises_nothing(bench):
    three_models.serve(bench, 100)
    assert "The cap was too low to say what to ship." in search(bench, "--max-cost", 0.004).text
