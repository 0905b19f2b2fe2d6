"""The adapter, on a tiny environment of the same shape as tau-bench's."""

import json
import sys

import pytest
import three_models
from loopback import call, cooperative

NEEDS_A_CLIENT = "import a_model_client_that_is_not_installed"
POLICY = "# Policy\nCancel only what the customer names.\n"
FILES = {
    "__init__.py": NEEDS_A_CLIENT,
    "envs/__init__.py": NEEDS_A_CLIENT,
    "envs/shop/__init__.py": NEEDS_A_CLIENT,
    "envs/shop/wiki.md": POLICY,
    "envs/shop/wiki.py": f"WIKI = {POLICY!r}",
    "envs/shop/data/__init__.py": """
        def load_data():
            return {"orders": {f"o{n}": {"status": "open", "total": 1200} for n in range(3)}}
    """,
    "envs/shop/tools/__init__.py": """
        def tool(name, function):
            parameters = {"type": "object", "properties": {"id": {"type": "string"}}}
            info = {"type": "function", "function": {"name": name, "description": name, "parameters": parameters}}
            return type(name, (), {"invoke": staticmethod(function), "get_info": staticmethod(lambda: info)})

        def cancel(data, id):
            if data["orders"][id]["status"] != "open":
                return "Error: it is not open"
            data["orders"][id]["status"] = "cancelled"
            return "Cancelled."

        ALL_TOOLS = [
            tool("get_order", lambda data, id: str(data["orders"][id])),
            tool("cancel_order", cancel),
            tool("transfer_to_human_agents", lambda data, id: "Transferred."),
        ]
    """,
    "envs/shop/tasks_test.py": """
        from types import SimpleNamespace as Of

        cancel = Of(name="cancel_order", kwargs={"id": "o1"})
        TASKS = [Of(instruction="You want o1 cancelled.", actions=[cancel], outputs=["1200"])]
    """,
}
SUITE = """
    from patternbench.adapters.tau_bench import tau_suite

    suite = tau_suite("checkout", "shop")
"""


@pytest.fixture
def shop(bench):
    for name, text in FILES.items():
        bench.write(f"checkout/tau_bench/{name}", text)
    bench.write("tasks/shop/suite.py", SUITE)

    def run(agent, patterns="single", goes_on=False):
        def script(asked):
            if asked.body["model"] == "person":
                return "Cancel o1." if goes_on or len(asked.messages) == 2 else "Thanks! ###STOP###"
            return agent(asked)

        bench.server.script = script
        return bench.record("shop", patterns, "--user-model", "person")

    return run


def doing(*calls, reply="You get $1,200 back."):
    return lambda asked: calls[len(asked.results)] if len(asked.results) < len(calls) else reply


CANCEL = call("cancel_order", id="o1")


@pytest.mark.parametrize(
    ("agent", "passes"),
    [
        (doing(call("get_order", id="o2"), CANCEL), "1"),
        (doing(call("cancel_order", id="none"), CANCEL, CANCEL), "1"),
        (doing(CANCEL, reply="Done."), "0"),
        (doing(CANCEL, call("cancel_order", id="o2")), "0"),
        (doing(), "0"),
    ],
)
def test_it_grades_the_database_and_what_must_be_said(shop, server, agent, passes):
    assert shop(agent).row["success"] == passes
    assert server.asked[1].system.startswith(POLICY) and len(server.asked[1].tools) == 3
    assert "tau_bench" not in sys.modules


def test_a_transfer_ends_the_conversation(shop):
    row = shop(doing(call("transfer_to_human_agents", id="o1")), goes_on=True).row
    assert (row["turns"], row["user_calls"]) == ("1", "1")


def test_all_nine_patterns_run_each_voter_in_a_world_of_its_own_and_replay(shop, bench):
    follow = cooperative("You get $1,200 back.")

    def agent(asked):
        if asked.schema:
            return json.dumps(three_models.first_choices(asked.schema)).replace(
                "records", "refunds"
            )
        if "transfer_to_refunds" in asked.tools:
            return call("transfer_to_refunds", note="Yours.")
        return (
            CANCEL
            if "cancel_order" in asked.tools
            and not {"Cancelled.", "Error: it is not open"} & set(asked.results)
            else follow(asked)
        )

    ran = shop(agent, "all")
    assert [row["success"] for row in ran.rows] == ["1"] * 9
    assert ran.pattern("vote")["why"]["counts"]["refused_writes"] == 0
    assert bench("run", "shop").csv == ran.csv


def test_a_wrong_path_is_named(bench):
    bench.write("tasks/shop/suite.py", SUITE)
    assert "checkout is no checkout of tau-bench" in bench.record("shop", status=2).text
