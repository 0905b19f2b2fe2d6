"""Plays tau-bench's published conversations through `run`, and compares the grades with its own.

    python benchmarks/tau_fidelity.py PATH_TO_TAU_BENCH

A loopback server says each recorded turn, as the agent and as the user.
"""

import json
import resource
import sys
import tempfile
import time
from collections import Counter, defaultdict, deque
from pathlib import Path

import patternbench
from patternbench.adapters.tau_bench import tau_suite
from patternbench.trials.simulated_user import REMINDER, STOP

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from loopback import Loopback, Say

PAST_THE_END = "(The recording ends here.)"


def said(message):
    """What tells one message from another, whatever the ids and spacing of its call."""
    if calls := message.get("tool_calls"):
        function = calls[0]["function"]
        return function["name"], json.dumps(json.loads(function["arguments"]), sort_keys=True)
    return None, message["content"].removesuffix(REMINDER).strip()


class Recordings:
    """Conversations that open alike are told apart only later, so each turn is handed out once."""

    def __init__(self, published, tasks):
        self.briefs = {task.user: int(task.id) for task in tasks}
        self.next_turns = defaultdict(list)
        self.rewards = defaultdict(list)
        for one in published:
            turns = tuple(said(m) for m in one["traj"] if m["role"] in ("user", "assistant"))
            for end, turn in enumerate(turns):
                self.next_turns[one["task_id"], turns[:end]].append(turn)
            self.rewards[one["task_id"], tuple(t for t in turns if STOP not in t[1])].append(one)
        self.task = None
        self.heard = {}
        """Each conversation so far, by what the customer saw of it."""

    def __call__(self, asked):
        messages = [said(m) for m in asked.messages[1:] if m["role"] != "tool"]
        if is_user := asked.body["model"] == "user":
            self.task = next(task for brief, task in self.briefs.items() if brief in asked.system)
            messages = self.heard.get((self.task, tuple(messages[1:])), ())
        waiting = self.next_turns[self.task, tuple(messages)]
        tool, text = turn = waiting.pop(0) if waiting else (None, STOP if is_user else PAST_THE_END)
        if tool:
            return Say(calls=[(tool, json.loads(text))])
        so_far = (*messages, turn)
        self.heard[self.task, tuple(one for one in so_far if not one[0])] = so_far
        return text

    def original_of(self, trace):
        turns = []
        for turn in trace.turns:
            calls = [span for span in turn.children if span.kind == "tool"]
            turns.append((None, turn.input))
            turns += [
                (one.name, json.dumps(json.loads(one.input), sort_keys=True)) for one in calls
            ]
            turns += [(None, turn.output)] if turn.output != PAST_THE_END else []
        return self.rewards[int(trace.task), tuple(turns)].pop()


def play(checkout, workspace):
    published = json.loads((checkout / "historical_trajectories/gpt-4o-airline.json").read_bytes())
    suite, server = tau_suite(checkout, "airline"), Loopback()
    server.script = recordings = Recordings(published, suite.tasks)
    server.asked = deque(maxlen=1)
    options = {"patterns": "single", "model": "agent", "user_model": "user", "repeats": 4}
    options |= {"workspace": workspace, "concurrency": 1}
    start = time.perf_counter()
    result = patternbench.run(suite, record=True, base_url=server.url, **options)
    middle = time.perf_counter()
    patternbench.run(suite, **options)
    return result, recordings, middle - start, time.perf_counter() - middle


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        result, recordings, recording_s, replay_s = play(Path(sys.argv[1]), folder)
    agreed = Counter()
    for row in result.trials.itertuples():
        trace = result.trace(row.task, repeat=row.repeat)
        original = recordings.original_of(trace)
        agreed[is_equal := original["reward"] == row.success] += 1
        if not is_equal:
            ending = "was graded" if original["info"]["reward_info"] else "hit its limit of steps"
            print(
                f"Task {row.task}, trial {original['trial']}: ours {row.success}. Theirs {ending}."
            )
    trials, pass_k = agreed.total(), result.summary["suites"][0]["patterns"][0]["pass_k"]
    print(f"{agreed[True]} of {trials} grades are equal.")
    print("pass^1 to pass^4:", ", ".join(f"{share:.3f}" for share in pass_k))
    print(f"A trial: {recording_s / trials:.3f} s to record, {replay_s / trials:.3f} s to replay.")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB.")
