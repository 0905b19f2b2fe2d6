import random
from copy import deepcopy

from patternbench import LazyCopy


def test_it_and_its_copies_act_as_separate_dicts_do():
    rng, original = random.Random(0), {n: {"items": [n]} for n in range(6)}
    untouched = deepcopy(original)
    pairs = [(LazyCopy(original), deepcopy(original))]
    for step in range(400):
        pair, key, action = rng.choice(pairs), rng.randrange(8), rng.randrange(4)
        if action == 0:
            pairs = [*pairs[-4:], deepcopy(pair)]
        for table in pair:
            if action == 1:
                table.setdefault(key, {"items": []})["items"].append(step)
            elif action == 2:
                table.pop(key, None)
            elif action == 3:
                table[key] = {"items": [key]}
        for lazy, plain in pairs:
            keys = plain.keys() | original.keys()
            assert lazy.changes == {
                k: plain.get(k) for k in keys if plain.get(k) != original.get(k)
            }
            assert dict(deepcopy(lazy)) == plain
    assert original == untouched
