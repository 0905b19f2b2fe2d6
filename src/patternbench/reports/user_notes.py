"""What a reader must know of a suite's simulated user."""

from collections.abc import Iterator

from patternbench.analysis.conversations import WithoutFaults
from patternbench.analysis.figures import SuiteFigures
from patternbench.reports.advice import chance
from patternbench.reports.wording import by_pattern, spent
from patternbench.results.table import Provenance
from patternbench.text import listing


def user_notes(suite: SuiteFigures, seen: Provenance, is_a_run: bool) -> Iterator[str]:
    if not (found := suite.conversations):
        return
    who = f", {listing(sorted(seen.users))}," if seen.users else ""
    paid = spent(found.user_calls, found.user_cost_usd)
    yield f"In these trials the simulated user{who} made {paid}, shown apart."
    if len(seen.users) > 1:
        yield "Different models played the user, so a difference may be their doing."
    elif len(suite.patterns) > 1 and is_a_run:
        yield "A call that several designs share is counted for each, and was paid for once."
    if found.at_turn_limit:
        yield f"Trials that were graded at the limit of turns: {by_pattern(found.at_turn_limit)}."
    if found.flagged is None and is_a_run:
        yield "A simulated user may stop early or invent facts. --check-user looks for that."
    elif found.flagged == {}:
        yield "A judge found no trial in which the user stopped early or invented facts."


def user_fault_sentences(suite: SuiteFigures) -> Iterator[str]:
    if (found := suite.conversations) and found.flagged and found.without_faults:
        yield (
            "A judge flagged trials in which the simulated user stopped early or invented facts: "
            f"{by_pattern(found.flagged)}."
        )
        if len(suite.patterns) > 1:
            yield _without_them(suite, found.without_faults)


def _without_them(suite: SuiteFigures, without: WithoutFaults) -> str:
    if not (bet := without.best_bet):
        return "Without them, there is no best bet."
    holds = bet.name == suite.bet and not without.changed
    still = "still " if bet.name == suite.bet else ""
    said = [f"the best bet is {still}{bet.name} ({chance(bet.chance)})"]
    said += [
        f"{name} is {verdict} against {suite.baseline}" if verdict else f"{name} has no verdict"
        for name, verdict in without.changed.items()
    ]
    return f"Without them, the verdict {'holds' if holds else 'changes'}: {listing(said)}."
