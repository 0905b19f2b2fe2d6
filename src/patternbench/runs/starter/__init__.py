"""`init`: the files of a new workspace."""

from pathlib import Path

from patternbench.errors import InputError

FILES = {
    "bench.toml": "bench.toml",
    "tickets.csv": "tickets.csv",
    "tools.py": "tools.py.txt",
}


def write_starter(folder: Path) -> str:
    if taken := [name for name in FILES if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists already. Nothing was written.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, source in FILES.items():
            (folder / name).write_bytes(Path(__file__).with_name(source).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    steps = [f"cd {folder}"] * (folder != Path()) + [
        "patternbench check",
        "patternbench run --record --model NAME --limit 4",
    ]
    return f"Wrote {', '.join(FILES)}. Next:\n" + "\n".join(f"  {step}" for step in steps)
