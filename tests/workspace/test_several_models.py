import json
import sys

import pytest
import three_models

import patternbench

APP = """
import json, os, sys, urllib.request

def ask(model, text):
    body = json.dumps({"model": model, "messages": [{"role": "user", "content": text}]}).encode()
    headers = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "content-type": "application/json"}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]

question = sys.stdin.read()
ask("planner", "Plan: " + question)
print(ask("solver", question))
"""


def run(bench, tasks, patterns, models, *more, **how):
    flags = ["--record", "--model", models, "--base-url", bench.server.url]
    return bench("run", tasks, "--patterns", patterns, *flags, *more, **how)


def models_asked(server):
    return [asked.body["model"] for asked in server.asked]


def test_each_pattern_runs_on_each_model_against_one_baseline(bench, server):
    tasks = three_models.serve(bench, 80)
    ran = run(bench, tasks, "single,vote,pipeline", "small, large")
    assert {(row["pattern"], row["model"]) for row in ran.rows} == {
        (f"{pattern}:model={model}", model)
        for pattern in ("single", "vote", "pipeline")
        for model in ("small", "large")
    }
    assert ran.suite["baseline"] == "single:model=small"
    assert ran.pattern("pipeline:model=large")["vs_vote"]["vote"] == "vote:model=large"
    assert ran.suite["team_or_model"]["cost_ratio"] == pytest.approx(3 / 25)
    assert "The best team on small, vote, loses to one agent on large: −" in ran.text
    assert bench("run", tasks).csv == ran.csv
    again = bench("compare", ran.folder / "trials.csv").suite
    assert again["team_or_model"] == ran.suite["team_or_model"]


def test_a_name_can_be_pasted_and_calls_in_common_are_paid_for_once(bench, server):
    tasks = three_models.serve(bench, 1)
    patternbench.run(
        tasks, patterns="pipeline", model=["small", "large"], record=True, base_url=server.url
    )
    assert server.calls == 6
    pasted = ["--record", "--base-url", server.url, "--patterns"]
    assert bench("run", tasks, *pasted, "pipeline:model=large").row["model"] == "large"
    run(bench, tasks, "pipeline", "small")
    assert server.calls == 6
    mixed = bench("run", tasks, *pasted, "pipeline:model=small:checker=large")
    assert (mixed.row["model"], models_asked(server)[6:]) == ("large+small", [])


def test_a_design_whose_models_are_all_chosen_stands_once(bench, server):
    server.script = lambda asked: "Answer: 42"
    ran = run(bench, bench.tasks(), "single,single:model=llama3:8b,vote:single=x", "a,b")
    names = ["single:model=a", "single:model=b", "single:model=llama3:8b", "vote:single=x"]
    assert [row["pattern"] for row in ran.rows] == names
    assert ran.suite["baseline"] == "single:model=a"


def test_a_key_that_is_neither_a_setting_nor_an_agent_is_refused(bench):
    ran = bench.record(bench.tasks(), "supervisor:leed=big", status=2)
    assert "Unknown setting or agent 'leed'. Did you mean 'lead'?" in ran.text


def test_an_app_is_run_on_each_model_whatever_model_its_code_names(bench, server):
    tasks = three_models.serve(bench, 1)
    bench.write("app.py", APP)
    ran = run(bench, tasks, "app", "small,large", "--agent", f"app={sys.executable} app.py")
    assert [row["pattern"] for row in ran.rows] == ["app:model=small", "app:model=large"]
    assert sorted(models_asked(server)) == ["large", "large", "small", "small"]


def test_each_model_that_an_app_asks_for_can_be_chosen(bench, server):
    tasks = three_models.serve(bench, 1)
    bench.write("app.py", APP)
    command = json.dumps(f"{sys.executable} app.py")
    app = f'agents.app = {{ command = {command}, asks_for = ["planner", "solver"] }}'
    bench.write("bench.toml", three_models.TOML + app)
    ran = run(bench, tasks, "app:solver=large", "small")
    assert (models_asked(server), ran.row["model"]) == (["small", "large"], "large+small")
    assert bench("run", tasks).csv == ran.csv
    bench.write("bench.toml", three_models.TOML + app.replace('"solver"', '"solvr"'))
    assert "asked for 'solver'" in run(bench, tasks, "app:solvr=large", "small", status=2).text
