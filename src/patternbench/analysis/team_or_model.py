"""Is the money better spent on more agents, or on a stronger model?"""

from dataclasses import dataclass

from patternbench.analysis.pairing import Comparison, Pairing

_NO_TEAM = ("single", "refine", "workflow")


@dataclass(frozen=True)
class TeamOrModel:
    """The best team on the cheapest model, against one agent on the dearest.

    With no prices, those are the models on which one agent does worst and best.
    """

    team: str
    teams: int
    """That it is the best of."""
    cheap_model: str
    single: str
    strong_model: str
    comparison: Comparison
    cost_ratio: float | None


def team_or_model(pairing: Pairing, has_own_prices: bool) -> TeamOrModel | None:
    """Under `--price-as`, no model has a price of its own."""
    singles = [name for name in pairing.patterns if pairing.family(name) == "single"]
    singles = [name for name in singles if pairing.model(name)]
    if len({pairing.model(name) for name in singles}) < 2:
        return None
    is_priced = has_own_prices and None not in [pairing.mean(one, "cost_usd") for one in singles]
    measure = "cost_usd" if is_priced else pairing.metric
    ranked = sorted(singles, key=lambda name: pairing.mean(name, measure) or 0)
    cheap = pairing.model(ranked[0])
    single = [name for name in ranked if pairing.model(name) != cheap][-1]
    found = {
        name: comparison
        for name in pairing.patterns
        if pairing.model(name) == cheap
        and _is_team(pairing.family(name))
        and (comparison := pairing.compare(name, single))
    }
    if not found:
        return None
    team = max(found, key=lambda name: found[name].difference)
    ratio = pairing.ratio(team, single, pairing.cost_unit)
    return TeamOrModel(team, len(found), cheap, single, pairing.model(single), found[team], ratio)


def _is_team(family: str) -> bool:
    return family not in _NO_TEAM and not family.startswith("agent ")
