"""Rows as NumPy's structured arrays: `rows["task"]` is a column, and `rows[mask]` some rows.

Every number is a float, and NaN is unknown. A summary does thousands of small sums, and a data
frame takes longer to set each one up than NumPy takes to do it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.void]
Floats = NDArray[np.float64]
KNOWN_ENOUGH = 0.9
"""A mean is given only when at least this share of its values is known."""


def as_rows(records: list[Any], fields: Sequence[str], not_numbers: Collection[str]) -> Rows:
    return np.array(records, [(name, object if name in not_numbers else float) for name in fields])


def cells(rows: Rows, *columns: str) -> Iterator[tuple[Any, ...]]:
    """Row by row, as Python's own values."""
    return zip(*(rows[name].tolist() for name in columns), strict=True)


def groups(keys: NDArray[Any]) -> dict[str, list[int]]:
    """Where each key stands, in the order of their first appearance."""
    places = defaultdict(list)
    for place, key in enumerate(keys.tolist()):
        places[key].append(place)
    return dict(places)


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def known_mean(values: Floats) -> float | None:
    found = known(values)
    return float(found.mean()) if len(found) >= max(1, KNOWN_ENOUGH * len(values)) else None


def tally(values: Iterable[Any]) -> dict[str, int]:
    return dict(Counter(values).most_common())
