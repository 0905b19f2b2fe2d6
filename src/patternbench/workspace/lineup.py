"""The designs of a run: each pattern on each model."""

from collections.abc import Iterator, Sequence

from patternbench.results.names import MODEL, extended, split_name
from patternbench.workspace.designs import WORKFLOW, Design, Designer, pattern_names
from patternbench.workspace.workspace import FURTHER_PATTERNS, STANDARD_PATTERNS

ALL = "all"


def patterns_to_run(designer: Designer, asked: Sequence[str]) -> list[str]:
    workspace, loaded = designer.workspace, designer.loaded
    own = [*([WORKFLOW] if loaded.workflow else []), *workspace.agents]
    names = []
    for name in asked or [*STANDARD_PATTERNS, *own]:
        stands_for_all = name == ALL and name not in pattern_names(workspace, loaded)
        names += [*STANDARD_PATTERNS, *FURTHER_PATTERNS, *own] if stands_for_all else [name]
    return list(dict.fromkeys([*names, *workspace.given_agents]))


def each_on_each_model(
    designer: Designer, patterns: Sequence[str], models: Sequence[str]
) -> list[Design]:
    designs = (one for name in patterns for one in on_each_model(designer, name, models))
    return list({design.name: design for design in designs}.values())


def on_each_model(designer: Designer, name: str, models: Sequence[str]) -> Iterator[Design]:
    """A design whose models are all its own keeps its name, and stands once."""
    design = designer.design(name)
    if len(models) < 2 or not free_agents(designer, design, models):
        yield design
    else:
        yield from (designer.design(extended(name, {MODEL: model})) for model in models)


def free_agents(designer: Designer, design: Design, models: Sequence[str]) -> list[str]:
    """Those that take the run's model, since nothing has chosen one for them."""
    workspace = designer.workspace
    app = workspace.agents.get(split_name(design.name)[0])
    if not design.agents or workspace.variant(design.name).model or (app and app.model):
        return []
    other = designer.design(extended(design.name, {MODEL: models[-1]}))
    changed = {agent for agent, model in other.agents if model.name == models[-1]}
    following = [agent for agent, model in design.agents if model.name == models[0]]
    return [agent for agent in dict.fromkeys(following) if agent in changed]
