"""A search's first trials, before its belief has seen enough to be trusted."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from patternbench.searches.belief import Belief
from patternbench.searches.problem import Option, Problem
from patternbench.searches.rounds import LEAST_TRIALS

_A_FAIR_TRY, _FOR_A_FAIR_TRY = 30, 0.15
"""Tasks for each model, and the most of the cap that they may take together."""


class Opening:
    def __init__(self, problem: Problem) -> None:
        options = problem.options
        by_price = sorted(range(len(options)), key=lambda one: -options[one].guess)
        alone = {options[n].models[0]: n for n in by_price if len(set(options[n].models)) == 1}
        self._plain = [n for n in alone.values() if options[n].guess]
        """The cheapest design on each model alone."""
        chosen = _with_every_trait(options, list(dict.fromkeys([problem.baseline, *self._plain])))
        self.designs = sorted(chosen, key=lambda design: options[design].guess)

    def trials(self, belief: Belief, cap: float) -> list[tuple[int, int]]:
        """One trial of each. Then a fair try for each model, as far as the cap allows."""
        counts, spends = belief.evidence.counts, belief.spends.mean
        if untried := [(design, 1) for design in self.designs if not counts[design]]:
            return untried
        each = _FOR_A_FAIR_TRY * cap / max(len(self._plain), 1)
        most = min(_A_FAIR_TRY, belief.evidence.tasks)
        wanted = {one: int(min(most, each / max(spends[one], 1e-15))) for one in self._plain}
        return [(design, count) for design, count in wanted.items() if counts[design] < count / 2]


def _with_every_trait(options: Sequence[Option], chosen: list[int]) -> list[int]:
    traits = [set(option.traits.items()) for option in options]
    shared = Counter(trait for own in traits for trait in own)
    unseen = {trait for trait, count in shared.items() if count > 1}
    unseen = unseen.difference(*(traits[design] for design in chosen))
    # Shuffled, so that ties do not all go to designs that stand together.
    waiting = np.random.RandomState(0).permutation(len(options)).tolist()
    waiting = [design for design in waiting if design not in chosen]
    while waiting and (unseen or len(chosen) < LEAST_TRIALS):
        design = max(waiting, key=lambda one: len(traits[one] & unseen))
        waiting.remove(design)
        chosen.append(design)
        unseen -= traits[design]
    return chosen
