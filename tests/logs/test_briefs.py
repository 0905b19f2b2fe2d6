import json

from loopback import call

BRIEF = "You want order 7 cancelled, and give its number when asked."


def conversation(number):
    cancel = {"name": "cancel_order", "arguments": json.dumps({"id": number})}
    return [
        {"role": "user", "content": "Cancel my order. I am ann@shop.org."},
        {"role": "assistant", "content": "Which one?"},
        {"role": "user", "content": f"Order {number}."},
        {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": cancel}]},
        {"role": "tool", "tool_call_id": "c", "content": "Refunded from the inner ledger."},
        {"role": "assistant", "content": "It is cancelled."},
        {"role": "user", "content": "Thanks!"},
    ]


def test_a_conversation_becomes_one_task_for_a_simulated_user(bench, server, monkeypatch):
    bench.write(
        "log.jsonl", "".join(json.dumps({"messages": conversation(n)}) + "\n" for n in (7, 8))
    )
    flags = [
        "import",
        "log.jsonl",
        "--out",
        "new",
        "--briefs",
        "--model",
        "m",
        "--base-url",
        server.url,
    ]
    assert "Add --record" in bench(*flags, status=2).text and not server.asked
    server.script = lambda asked: BRIEF if "Order 7" in asked.user else BRIEF.replace("7", "8")
    bench(*flags, "--record", "--max-calls", 1, status=3)
    assert "Wrote 2 tasks" in bench(*flags, "--record").text and server.calls == 2
    assert not any(word in asked.user for asked in server.asked for word in ("ann@shop", "ledger"))

    def script(asked):
        if asked.body["model"] == "person":
            return (
                f"Order {7 if BRIEF in asked.system else 8}."
                if "Which" in asked.user
                else "###STOP###"
            )
        if not asked.user.startswith("Order"):
            return "Which order?"
        return "Done." if asked.results else call("cancel_order", id=int(asked.user[6]))

    server.script = script
    monkeypatch.chdir("new")
    ran = bench.record("logs", "single", "--user-model", "person", "--out", bench.folder / "run")
    assert [(row["success"], row["turns"]) for row in ran.rows] == [("1", "2")] * 2
