import json
import sys

import pytest
import three_models
from loopback import Say, call, cooperative, error, in_turn

STOP = "###STOP###"
BRIEF = "You want the total of order 7. Your secret word is heliotrope."
TASK = {"id": "t", "input": "What is my total?", "user": BRIEF, "expected": 42}
PERSON = ("--user-model", "person")


def talk(server, person, agent):
    """`person` are the simulated user's messages, by how many replies it has heard."""

    def script(asked):
        if asked.body["model"] != "person":
            return agent(asked)
        heard = sum(message["role"] == "assistant" for message in asked.messages)
        return person[heard] if heard < len(person) else STOP

    server.script = script


def asks_which(asked):
    return "Answer: 42" if "Order 7." in json.dumps(asked.messages) else "Which order?"


def of(server, model):
    return [asked for asked in server.asked if asked.body["model"] == model]


def test_an_agent_that_asks_gets_an_answer_and_the_users_calls_are_apart(bench, server):
    bench.write(
        "bench.toml",
        "models.m.price = {input=1, output=1}\nmodels.person.price = {input=9, output=9}",
    )
    talk(server, ["", Say("Order 7.", delay=0.3)], asks_which)
    ran = bench.record(bench.tasks(TASK), "single", *PERSON)
    row = ran.row
    assert [row[name] for name in ("success", "calls", "turns", "user_calls")] == [
        "1",
        "2",
        "2",
        "2",
    ]
    own = sum(input + output for model, input, output in server.served if model == "m")
    assert float(row["cost_usd"]) == pytest.approx(own / 1e6) and float(row["latency_s"]) < 0.3
    assert "the simulated user, person, made 2 calls for $" in ran.text
    assert "A model plays the user from `user`." in ran.text
    assert bench("run", "tasks.jsonl").csv == ran.csv


def test_every_pattern_converses_and_neither_side_sees_the_others_secrets(bench, server):
    follow = cooperative(lambda asked: f"{asks_which(asked)}")

    def agent(asked):
        return (
            json.dumps(three_models.first_choices(asked.schema)) if asked.schema else follow(asked)
        )

    talk(server, ["My total, please.", "Order 7."], agent)
    ran = bench.record(bench.tasks({"user": BRIEF, "expected": 42}), "all", *PERSON)
    assert [(row["success"], row["turns"], row["user_calls"]) for row in ran.rows] == [
        ("1", "2", "3")
    ] * 9
    assert not any("heliotrope" in json.dumps(asked.body) for asked in of(server, "m"))
    # All nine said the same, so the person was asked each thing once.
    *_, last = asked = of(server, "person")
    assert len(asked) == 3 and not last.tools and not last.schema
    assert [one["content"].partition("\n")[0] for one in last.messages[2:]] == [
        "My total, please.",
        "Which order?",
        "Order 7.",
        "Answer: 42",
    ]


def test_the_user_sees_no_tool_result_and_the_end_state_is_graded(bench, server):
    suite = bench.ledger()
    path = bench.folder / "tasks/ledger/suite.py"
    path.write_text(path.read_text().replace('Task("t", "Pay 5.")', 'Task("t", user="You owe 5.")'))

    def agent(asked):
        if asked.user != "5.":
            return "How much?"
        return "Done." if asked.results else call("pay", amount=5)

    talk(server, ["I want to pay.", "5."], agent)
    assert bench.record(suite, "single,vote", *PERSON).total("success") == 2
    assert not any("The total is" in json.dumps(asked.body) for asked in of(server, "person"))
    assert "passes none" in bench("check", suite).text


@pytest.mark.parametrize(
    ("expected", "turns", "answer"),
    [
        (42, [("Thanks!", "You're welcome!")], "Answer: 42"),
        (42, [("Thank you so much, bye.", "Any time. Answer: 0")], "Answer: 42"),
        (
            42,
            [("Great, thanks for working out 42.", "You're welcome! We are open 24/7.")],
            "Answer: 42",
        ),
        (42, [("Kiitos!", "Ole hyvä!")], "Answer: 42"),
        (42, [("Are you sure?", "Sorry, it is 7."), ("Thanks.", "Bye!")], "Sorry, it is 7."),
        (42, [("Thanks, but I meant order 8.", "No problem. Answer: 7")], "No problem. Answer: 7"),
        (42, [("Thanks!", "Wait, I miscounted. Answer: 7")], "Wait, I miscounted. Answer: 7"),
        (42, [("Vielen Dank!", "Gern geschehen! Wir sind 24 Stunden da.")], "Answer: 42"),
        ("Paris", [("Are you sure?", "Sorry, it is Lyon.")], "Sorry, it is Lyon."),
        ("Paris", [("No, I meant Italy", "Rome")], "Rome"),
        ("Paris", [("That answers it. Thanks!", "Happy to help!\nAnswer: Done")], "Answer: Paris"),
        ("Paris", [("Спасибо!", "Answer: Пожалуйста")], "Answer: Paris"),
        ("Paris", [("Lovely, I will go there.", "Enjoy the trip!")], "Answer: Paris"),
    ],
)
def test_a_closing_never_replaces_the_answer_and_a_correction_does(
    bench, server, expected, turns, answer
):
    talk(
        server,
        ["", *(said for said, _ in turns)],
        in_turn(f"Answer: {expected}", *(reply for _, reply in turns)),
    )
    row = bench.record(bench.tasks(TASK | {"expected": expected}), "single", *PERSON).row
    assert (row["answer"], row["success"]) == (answer, str(int(answer == f"Answer: {expected}")))


def test_an_answer_that_comes_with_the_stop_still_reaches_the_agent(bench, server):
    talk(server, ["", f"Order 7. {STOP}", f"No, that is all. {STOP}"], asks_which)
    row = bench.record(bench.tasks(TASK), "single", *PERSON).row
    assert (row["success"], row["turns"]) == ("1", "2")
    assert bench.replay("tasks.jsonl").row == row


def test_an_id_that_begins_like_the_stop_is_no_stop(bench, server):
    message = "Order 7. Its codes are #STOP123 and #stop-9. Thanks."
    talk(server, ["", message], asks_which)
    trace = bench.record(bench.tasks(TASK), "single", *PERSON).trace
    assert [turn["input"] for turn in trace["turns"]] == [TASK["input"], message]


def test_the_price_of_more_tasks_includes_the_user(bench, server):
    prices = {"m": 1, "n": 1, "person": 1000}
    bench.write(
        "bench.toml",
        "".join(f"models.{m}.price = {{input={p}, output={p}}}\n" for m, p in prices.items()),
    )
    talk(
        server,
        [],
        lambda asked: (
            f"Answer: {42 if three_models.question(asked) % (2 + (asked.body['model'] == 'n')) else 7}"
        ),
    )
    tasks = bench.tasks(*(TASK | {"id": n, "input": f"Question {n}?"} for n in range(12)))
    ran = bench.record(tasks, "single,single:model=n", *PERSON)
    more = ran.suite["advice"]["more_tasks"]
    assert more["cost"] / more["tasks"] == pytest.approx(
        (ran.total("cost_usd") + ran.total("user_cost_usd")) / 12
    )


def test_a_judge_sees_both_sides_of_the_conversation(bench, server):
    ruling = '{"criterion_1": {"reason": "It did.", "met": true}}'
    talk(server, ["", "Order 7."], lambda asked: ruling if asked.schema else asks_which(asked))
    bench.record(bench.tasks(TASK), "single", *PERSON, "--criteria", "It asks which order.")
    assert (
        "Agent: Which order?\n\nCustomer: Order 7." in json.loads(server.asked[-1].user)["answer"]
    )


def test_a_trial_at_the_limit_of_turns_is_marked_and_graded(bench, server):
    bench.write("bench.toml", "limits.turns = 3")
    talk(server, ["Again?"] * 9, lambda asked: "Answer: 42")
    ran = bench.record(bench.tasks(TASK), "single", *PERSON)
    assert [ran.row[name] for name in ("success", "turns", "turn_limit")] == ["1", "3", "1"]
    assert "graded at the limit of turns: single 1" in ran.text


@pytest.mark.parametrize("fault", [error(503, "Busy."), Say(""), Say("Order", finish="length")])
def test_if_the_users_model_fails_the_trial_is_unfinished_and_is_tried_again(bench, server, fault):
    tasks = bench.tasks(TASK)
    talk(server, ["", fault], asks_which)
    bench.record(tasks, "single", *PERSON, status=3)
    talk(server, ["", "Order 7."], asks_which)
    ran = bench.record(tasks, "single", *PERSON)
    assert (ran.row["success"], len(of(server, "m"))) == ("1", 2)
    assert bench("run", tasks).csv == ran.csv


def test_the_users_calls_count_against_the_cap(bench, server):
    talk(server, ["Again?"] * 30, lambda asked: "Answer: 42")
    bench.record(bench.tasks(TASK), "single", *PERSON, "--max-calls", 7, status=3)
    assert server.calls == 7


def test_a_judge_flags_a_user_that_left_early_and_the_verdict_is_shown_without_it(bench, server):
    def script(asked):
        text = json.dumps(asked.messages)
        if asked.schema:
            left = "Which order?" in text and "Order 7." not in text
            return json.dumps(
                {"reason": "It left.", "invented_facts": False, "stopped_early": left}
            )
        if asked.body["model"] == "person":
            is_patient = three_models.question(asked) % 2
            return "Order 7." if is_patient and "Which order?" in asked.user else STOP
        return "Answer: 42" if asked.body["model"] == "blunt" else asks_which(asked)

    server.script = script
    tasks = bench.tasks(*(TASK | {"id": n, "input": f"Question {n}?"} for n in range(40)))
    ran = bench.record(tasks, "single,single:model=blunt", *PERSON, "--check-user")
    assert ran.suite["conversations"]["flagged"] == {"single": 20} and ran.total("user_fault") == 20
    assert ran.pattern("single:model=blunt")["vs_baseline"]["verdict"] == "better"
    assert "Without them, the verdict changes" in ran.text
    assert ran.suite["conversations"]["without_faults"]["changed"] == {
        "single:model=blunt": "undecided"
    }
    assert bench("run", tasks).csv == ran.csv


def test_a_graph_and_an_app_with_a_memory_converse_too(bench, server):
    reply = {
        "id": "reply",
        "type": "llm",
        "config": {"inputs": {"q": "start.input"}, "prompt": "{{ q }}"},
    }
    graph = {
        "nodes": [{"id": "start", "type": "trigger"}, reply],
        "edges": [{"from": "start", "to": "reply"}],
    }
    bench.write("flow.json", json.dumps({"graph_id": "flow", "version": 1, **graph}))
    bench.write(
        "app.py",
        """
        seen = set()

        def answer(task, conversation):
            knows, _ = conversation in seen, seen.add(conversation)
            return "Answer: 42" if knows else "Which order?"
        """,
    )
    bench.write("bench.toml", 'agents.mine.function = "app.py:answer"')
    talk(server, ["", "Order 7."], asks_which)
    tasks = bench.tasks(*(TASK | {"id": n, "input": f"Total {n}?"} for n in range(20)))
    command = f"cmd={sys.executable} -c \"print('Answer: 42' if 'Order 7' in open(0).read() else 'Which?')\""
    ran = bench.record(tasks, "flow.json,mine", *PERSON, "--agent", command, "--concurrency", 2)
    assert {(row["success"], row["turns"]) for row in ran.rows} == {("1", "2")} and len(
        ran.rows
    ) == 60


@pytest.mark.parametrize(
    ("cells", "simulates"),
    [
        (["Wants a refund for order 7", "Has lost the parcel"], True),
        (["你想查询订单七的总金额，但不记得日期。", "你的包裹丢了，想要退款，订单号是八。"], True),
        (["two mugs, $8 each", "order 123, wants refund"], True),
        (["Maria de la Cruz Lopez", "Jan van der Berg"], False),
        (["u_1001", "ann@example.com"], False),
        (["ann lee", "bo chen"], False),
        (["王小明", "李华"], False),
        (['{"id": 1, "name": "Ann Lee", "plan": "the big one"}'] * 2, False),
    ],
)
def test_a_user_column_of_names_or_ids_starts_no_simulation(bench, server, cells, simulates):
    talk(server, [], lambda asked: "Answer: 42")
    tasks = bench.tasks(
        *(TASK | {"id": n, "input": f"Total {n}?", "user": one} for n, one in enumerate(cells))
    )
    flag = ("--user-column", "none" if simulates else "user")
    ran, overruled = (bench.record(tasks, "single", *PERSON, *more) for more in ((), flag))
    assert (ran.total("user_calls"), overruled.total("user_calls")) == (
        (2, 0) if simulates else (0, 2)
    )
    assert ("A model plays the user" if simulates else "`user` starts no simulation") in ran.text


def test_a_user_column_beside_an_assistant_column_is_asked_about(bench, server):
    tasks = bench.tasks({"user": "What is six times seven?", "assistant": "42"})
    assert "--input-column user" in bench.record(tasks, status=2).text
    ran = bench.record(tasks, "single", "--input-column", "user", "--expected-column", "assistant")
    assert (ran.row["success"], ran.row["user_calls"]) == ("1", "0")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"system": "Be brief.", "user": "Give the refund for one mug."}, "--input-column user"),
        ({"user": "What is the refund for one mug?"}, "--input-column user"),
        ({"user": BRIEF, "context": "Mugs cost $8 each."}, "need an input"),
    ],
)
def test_a_file_with_no_input_is_not_guessed_at(bench, task, message):
    assert message in bench.record(bench.tasks(task | {"expected": 8}), status=2).text


def test_no_text_hides_the_brief(bench, server):
    talk(server, ["", "Order 7."], asks_which)
    ran = bench.record(bench.tasks(TASK), "single", *PERSON)
    assert "heliotrope" in (ran.folder / "report.html").read_text()
    shared = bench("report", ran.folder, "--no-text")
    assert not any(b"heliotrope" in file.read_bytes() for file in shared.folder.iterdir())
