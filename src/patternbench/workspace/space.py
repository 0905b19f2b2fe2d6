"""The designs that a search chooses among: patterns, their settings, and a model for each agent."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import tomli_w

from patternbench.errors import InputError
from patternbench.results.names import MODEL, extended, is_a_key, split_name
from patternbench.workspace.config import Variant
from patternbench.workspace.designs import Design, Designer
from patternbench.workspace.lineup import free_agents
from patternbench.workspace.workspace import Workspace

MOST_DESIGNS = 1000
_MOST_FULL_MIXES = 30
"""For one pattern. Past that, at most one of its agents has another model than the rest."""


def search_space(
    designer: Designer, patterns: Sequence[str], models: Sequence[str], *, mixes: bool
) -> list[Design]:
    names = dict.fromkeys(
        name
        for pattern in patterns
        for varied in _with_settings(designer.workspace, pattern)
        for name in _with_models(designer, varied, models, mixes)
    )
    if len(names) > MOST_DESIGNS:
        raise InputError(
            f"That is {len(names):,} designs, and a search takes at most {MOST_DESIGNS:,}. "
            "Name fewer with --patterns or --model, or add --no-mixing."
        )
    return [designer.design(name) for name in names]


def _with_settings(workspace: Workspace, name: str) -> list[str]:
    """A pattern that the user has given a setting keeps to that."""
    pattern, pairs = split_name(name)
    path = workspace.patterns.get(pattern)
    is_plain = pattern not in (*workspace.agents, *workspace.config.patterns) and not pairs
    if not is_plain or not isinstance(path, Path):
        return [name]
    declared = getattr(workspace.loader.module(path), "WORTH_SEARCHING", [])
    return [name, *(f"{name}:{settings}" for settings in declared)]


def _with_models(
    designer: Designer, name: str, models: Sequence[str], mixes: bool
) -> Iterator[str]:
    if len(models) < 2 or not (agents := free_agents(designer, designer.design(name), models)):
        yield name
        return
    yield from (extended(name, {MODEL: model}) for model in models)
    agents = [one for one in agents if is_a_key(one) and one not in Variant.model_fields]
    for mix in _mixes(len(agents), models) if mixes else ():
        most = max(mix, key=mix.count)
        others = {agent: model for agent, model in zip(agents, mix, strict=True) if model != most}
        yield extended(name, {MODEL: most} | others)


def _mixes(agents: int, models: Sequence[str]) -> list[tuple[str, ...]]:
    if len(models) ** agents <= _MOST_FULL_MIXES:
        return list(product(models, repeat=agents)) if agents else []
    return [
        tuple(other if agent == odd else most for agent in range(agents))
        for most, other, odd in product(models, models, range(agents))
    ]


def as_toml(workspace: Workspace, design: Design, model: str) -> str:
    """`model` is the run's, which a design takes unless it names its own."""
    pattern, pairs = split_name(design.name)
    if design.is_app:
        return tomli_w.dumps({"run": {MODEL: model, "patterns": [design.name]}})
    variant, agents = workspace.variant(design.name), dict(design.agents)
    settings = dict(variant.model_extra or {})
    chosen = {key: settings.pop(key) for key in pairs if key in agents and key in settings}
    table: dict[str, Any] = {"use": variant.use or pattern, MODEL: variant.model or model}
    table |= {key: _typed(value) if key in pairs else value for key, value in settings.items()}
    table |= variant.model_dump(include={"examples"}, exclude_none=True)
    if models := variant.models | chosen:
        table["models"] = models
    return tomli_w.dumps({"patterns": {"pick": table}})


def _typed(text: str) -> Any:
    return int(text) if text.isdecimal() else {"true": True, "false": False}.get(text, text)
