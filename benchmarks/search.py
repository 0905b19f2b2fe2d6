"""Runs the product's search on a table of finished results, beside two plain methods.

    python benchmarks/search.py RESULTS.csv --share 0.12 --seeds 50 [--failure-cost USD]

The table has the columns task, pattern, score or success, and cost_usd. A design's name is
`key=value:key=value`. Each seed shuffles the tasks. The last line is JSON.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from search_tables import RIVALS, Table, search_table, values

from patternbench.errors import InputError
from patternbench.results.criteria import Criteria


def measure(table, share, seeds, failure_cost=None):
    """By method, the pick of each seed. Also the share of the table's cost that each seed took."""
    picks, shares = {name: [] for name in ("patternbench", *RIVALS)}, []
    criteria = Criteria(margin=0, failure_cost=failure_cost)
    for seed in range(seeds):
        shuffled = table.shuffled(seed)
        search = search_table(shuffled, criteria, share * table.whole_cost)
        picks["patternbench"].append(search.pick)
        shares.append(search.purse.spent / table.whole_cost)
        for name, rival in RIVALS.items():
            rng = np.random.default_rng(seed)
            picks[name].append(rival(shuffled, failure_cost, search.purse.spent, rng))
    return picks, shares


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("--share", type=float, default=0.12, help="of the table's cost, as the cap")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--failure-cost", type=float)
    asked = parser.parse_args()
    try:
        table = Table.read(asked.results)
        picks, shares = measure(table, asked.share, asked.seeds, asked.failure_cost)
    except InputError as error:
        parser.error(str(error))
    quality, cost = np.nanmean(table.grades, axis=1), np.nanmean(table.costs, axis=1)
    value = values(table.grades, table.costs, asked.failure_cost)
    best = value.argmax()
    print(f"The best is {table.names[best]}: quality {quality[best]:.3f} at ${cost[best]:.5f}.")
    print(f"The search spent {np.mean(shares):.1%} of ${table.whole_cost:.2f}, with its check.")
    print("The others spent the same, all of it on choosing.\n")
    print(f"{'':20}quality      cost   points lost   found the best")
    for name, own in picks.items():
        lost = 100 * (value[best] - value[own].mean())
        found = np.mean(np.array(own) == best)
        print(
            f"{name:20}{quality[own].mean():7.3f}{cost[own].mean():10.5f}{lost:14.2f}{found:17.0%}"
        )
    own = picks["patternbench"]
    means = {
        "quality": quality[own].mean(),
        "cost": cost[own].mean(),
        "spent_share": np.mean(shares),
    }
    print(json.dumps(means))


if __name__ == "__main__":
    main()
