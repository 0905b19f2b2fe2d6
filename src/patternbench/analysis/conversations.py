"""What a suite's simulated user did, and whether the verdict depends on its faults."""

from dataclasses import dataclass

import numpy as np

from patternbench.analysis.best_bet import BestBet, advise
from patternbench.analysis.intervals import Verdict
from patternbench.analysis.pairing import Pairing
from patternbench.results.columns import Floats, known, tally


@dataclass(frozen=True)
class WithoutFaults:
    """The verdict on the trials that the judge did not flag."""

    best_bet: BestBet | None
    changed: dict[str, Verdict | None]
    """The patterns whose verdict against the baseline differs. None where no task is left."""


@dataclass(frozen=True)
class Conversations:
    user_calls: int
    user_cost_usd: float | None
    at_turn_limit: dict[str, int]
    flagged: dict[str, int] | None
    """Trials, by pattern. None where no judge checked the user."""
    without_faults: WithoutFaults | None


def conversations(pairing: Pairing) -> Conversations | None:
    trials, left_out = pairing.trials, pairing.left_out

    def of_ended(column: str) -> Floats:
        return np.concatenate(
            [rows[column][~np.isnan(rows["turns"])] for rows in (trials, left_out)]
        )

    if not (calls := int(known(of_ended("user_calls")).sum())):
        return None
    cost = float(of_ended("user_cost_usd").sum())
    is_flagged = trials["user_fault"] == 1
    return Conversations(
        user_calls=calls,
        user_cost_usd=None if np.isnan(cost) else cost,
        at_turn_limit=tally(trials["pattern"][trials["turn_limit"] == 1]),
        flagged=tally(trials["pattern"][is_flagged]) if len(known(trials["user_fault"])) else None,
        without_faults=_compare(pairing, pairing.only(~is_flagged)) if is_flagged.any() else None,
    )


def _compare(whole: Pairing, clean: Pairing) -> WithoutFaults:
    def verdict(pairing: Pairing, name: str) -> Verdict | None:
        found = pairing.compare(name, whole.baseline)
        return found.verdict if found else None

    verdicts = {name: verdict(clean, name) for name in whole.patterns}
    changed = {name: now for name, now in verdicts.items() if now != verdict(whole, name)}
    return WithoutFaults(advise(clean)[0], changed)
