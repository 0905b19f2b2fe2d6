"""`released/outages` was recorded with commit 6ac5283, which stored outages as results."""

import shutil
from urllib.parse import urlsplit

from loopback import Raw
from released.record_outages import model
from workbench import ROOT, Ran

PINNED = ROOT / "tests/released/outages"


def test_they_replay_with_a_warning_and_a_recording_asks_again(
    bench, server, other_server, monkeypatch
):
    shutil.copytree(PINNED, bench.folder, dirs_exist_ok=True)
    replayed = bench("run")
    assert [
        row
        | {
            "stored_outage": "1",
            "group": "",
            "model": "m",
            "turns": "1",
            "user_calls": "0",
            "user_cost_usd": "0",
        }
        for row in Ran(0, "", "", PINNED / "run").rows
    ] == replayed.rows
    assert "Trials that replay an outage as their result: single 6." in replayed.text

    monkeypatch.setenv("SHOP", urlsplit(other_server.url).netloc)
    server.script, other_server.script = model, lambda asked: Raw(200, "42")
    again = bench("run", "--record", "--base-url", server.url)
    assert [row["task"] for row in again.rows if row["success"] != "1"] == ["write"]
    assert sorted(asked.path for asked in other_server.asked) == ["/orders/busy", "/orders/key"]
    assert bench("run").csv == again.csv
