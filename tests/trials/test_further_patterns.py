"""Router, cascade and refine."""

import json

import pytest
import three_models
from loopback import Say, call, in_turn
from workbench import PATTERNS, spans

ONE_AT_A_TIME = ("--concurrency", 1)


def test_they_run_only_when_asked_for(bench, server):
    tasks = three_models.serve(bench, 1)
    flags = ["--record", "--model", "middle", "--base-url", server.url]
    assert [row["pattern"] for row in bench("run", tasks, *flags).rows] == PATTERNS
    calls = {
        r["pattern"]: r["calls"] for r in bench("run", tasks, "--patterns", "all", *flags).rows
    }
    assert list(calls)[:6] == PATTERNS
    assert list(calls.items())[6:] == [("router", "2"), ("cascade", "2"), ("refine", "3")]


@pytest.mark.parametrize(
    "suite", ["returns", "orders", "tickets", "inventory", "summaries", "research", "injection"]
)
def test_they_run_on_every_bundled_suite(bench, server, suite):
    def script(asked):
        return json.dumps(three_models.first_choices(asked.schema)) if asked.schema else "Done."

    server.script = script
    ran = bench.record(suite, "router,cascade:check=true,refine", "--limit", 2)
    assert [row["outcome"] for row in ran.rows] == ["completed"] * 6


def test_a_routed_role_has_only_its_own_tools_and_no_way_to_transfer(bench, server):
    server.script = in_turn('{"to": "payer"}', call("pay", amount=5), "Paid.")
    ran = bench.record(bench.ledger(), "router")
    assert [asked.tools for asked in server.asked] == [[], ["pay"], ["pay"]]
    assert server.asked[0].schema["properties"]["to"]["enum"] == ["reader", "payer", "generalist"]
    assert ran.row["success"] == "1"


def test_a_router_can_pick_among_designs(bench, server):
    server.script = in_turn('{"to": "pipeline"}', "Answer: 42")
    ran = bench.record(bench.tasks(), "router:to=single+pipeline:pipeline=big")
    assert [asked.body["model"] for asked in server.asked] == ["m", "big", "big", "big"]
    assert (ran.row["success"], ran.row["model"]) == ("1", "big+m")


@pytest.mark.parametrize(
    ("settings", "replies", "goes_up"),
    [
        ("", ["Answer: 7", "So it is 7.\nAnswer: 7.0"], False),
        ("", ["Answer: 7", "Answer: 8"], True),
        ("", ["I cannot say.", "I cannot say."], True),
        (":samples=1", [Say("Answer: 7", finish="length")], True),
        (":samples=1:check=true", ["Answer: 7", '{"right": true}'], False),
        (":samples=1:check=true", ["Answer: 7", '{"right": false}'], True),
    ],
)
def test_a_cascade_goes_up_on_doubt_and_never_because_an_answer_is_wrong(
    bench, server, settings, replies, goes_up
):
    server.script = in_turn(*replies, "Answer: 42")
    ran = bench.record(bench.tasks(), f"cascade:upper=big{settings}", *ONE_AT_A_TIME)
    assert [asked.body["model"] for asked in server.asked] == ["m"] * len(replies) + [
        "big"
    ] * goes_up
    assert ran.row["success"] == str(int(goes_up))


def test_a_cascade_keeps_only_the_writes_of_the_level_that_answers(bench, server):
    amounts = [3, 4, 5]
    server.script = lambda asked: "Done." if asked.results else call("pay", amount=amounts.pop(0))
    assert bench.record(bench.ledger(), "cascade:then=single").row["success"] == "1"


def test_the_report_gives_the_share_that_went_up_and_the_quality_at_each_level(bench, server):
    def script(asked):
        number = three_models.question(asked)
        if asked.body["model"] == "big":
            return "Answer: 42" if number == 0 else "Answer: 7"
        return "No idea." if number < 4 else "Answer: 42"

    server.script = script
    ran = bench.record(bench.tasks(count=10), "cascade:upper=big")
    levels = {"went_up": 0.4, "lower_quality": 1, "upper_quality": 0.25}
    assert ran.suite["patterns"][0]["levels"] == levels
    assert "40% of the tasks went up. It scored 100% on those that stayed, and 25%" in ran.text


def test_refine_has_one_context_and_can_take_back_a_wrong_write(bench, server):
    replies = [
        call("pay", amount=50),
        "Paid 50.",
        "It should be 5.",
        call("pay", amount=5),
        "Paid.",
    ]
    server.script = in_turn(*replies)
    ran = bench.record(bench.ledger(), "refine")
    last = server.asked[-1].messages
    assert all(asked.messages == last[: len(asked.messages)] for asked in server.asked)
    assert [span["name"] for span in spans(ran.trace, "agent")][1:] == ["answer", "check", "revise"]
    assert (ran.row["success"], ran.pattern("refine")["why"]["counts"]["fixed"]) == ("1", 1)


def test_an_app_may_keep_the_name_of_one_of_them(bench):
    ran = bench.record(bench.tasks(), "single", "--agent", "router=echo 42")
    assert [row["family"] for row in ran.rows] == ["single", "agent router"]
