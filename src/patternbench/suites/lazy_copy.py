"""A large table of records, of which every trial and every voter can have a copy of its own."""

import pickle
from collections.abc import Hashable, Iterator, Mapping, MutableMapping
from copy import copy, deepcopy
from typing import Any


class LazyCopy(MutableMapping[Hashable, Any]):
    """Acts as a dict. A record is copied when first read, and `deepcopy` takes only changes."""

    def __init__(self, records: Mapping[Any, Any]) -> None:
        self._originals = dict(records)
        self._packed = {key: pickle.dumps(record) for key, record in records.items()}
        self._own: dict[Hashable, Any] = {}
        self._deleted: set[Hashable] = set()

    @property
    def changes(self) -> dict[Hashable, Any]:
        """The records that are new or differ, with None for one that was deleted."""
        return self._changed() | dict.fromkeys(self._deleted)

    def __getitem__(self, key: Hashable) -> Any:
        if key not in self._own:
            if key in self._deleted:
                raise KeyError(key)
            self._own[key] = pickle.loads(self._packed[key])
        return self._own[key]

    def __setitem__(self, key: Hashable, record: Any) -> None:
        self._own[key] = record
        self._deleted.discard(key)

    def __delitem__(self, key: Hashable) -> None:
        if key not in self:
            raise KeyError(key)
        self._own.pop(key, None)
        if key in self._originals:
            self._deleted.add(key)

    def __contains__(self, key: object) -> bool:
        return key in self._own or (key in self._originals and key not in self._deleted)

    def __iter__(self) -> Iterator[Hashable]:
        added = [key for key in self._own if key not in self._originals]
        yield from (key for key in self._originals if key not in self._deleted)
        yield from added

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __deepcopy__(self, memo: dict[int, Any]) -> "LazyCopy":
        twin = copy(self)
        twin._own, twin._deleted = deepcopy(self._changed(), memo), self._deleted.copy()
        return twin

    def _changed(self) -> dict[Hashable, Any]:
        originals = self._originals
        return {k: one for k, one in self._own.items() if k not in originals or one != originals[k]}
