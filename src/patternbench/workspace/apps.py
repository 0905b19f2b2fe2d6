"""From an app's settings to the agent that stands for it."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import partial

from patternbench.apps.access import Launcher
from patternbench.apps.app import App
from patternbench.apps.command import Command
from patternbench.apps.function import ToolShape
from patternbench.apps.in_process import InProcess
from patternbench.apps.metered_service import MeteredService
from patternbench.apps.process import Surroundings
from patternbench.apps.routes import Routes
from patternbench.apps.service import Service
from patternbench.apps.settings import AgentSettings
from patternbench.apps.turn import Pulse
from patternbench.apps.version import Sources, sources_of_command, sources_of_function
from patternbench.apps.webhook import Webhook
from patternbench.apps.workers import Workers
from patternbench.errors import InputError
from patternbench.graders import tools
from patternbench.models.services import Services
from patternbench.models.settings import Model
from patternbench.results.names import MODEL
from patternbench.suites.suite import Suite
from patternbench.text import as_text, paragraphs, unknown
from patternbench.trials.context import Agent
from patternbench.workspace.suites import LoadedSuite
from patternbench.workspace.workspace import FURTHER_PATTERNS, Workspace

_PARTS = ("instructions", "history", "messages")


def app_routes(
    workspace: Workspace,
    name: str,
    chosen: Mapping[str, str],
    find_model: Callable[[str | None], Model],
) -> Routes:
    app = workspace.agents[name]
    if chosen and not app.is_metered:
        raise InputError(f"The model of '{name}' cannot be chosen, since its calls are not seen.")
    if strays := chosen.keys() - {MODEL, *app.asks_for}:
        raise InputError(f"Agent '{name}': {unknown('key', min(strays), [MODEL, *app.asks_for])}")
    models = {asked: find_model(model) for asked, model in chosen.items()}
    own = models.get(MODEL) or find_model(app.model)
    if app.asks_for:  # Its own names for them may be no model's.
        models.setdefault(MODEL, own)
    return Routes(own, workspace.config.models, models, app.asks_for)


def app_agent(
    workspace: Workspace, loaded: LoadedSuite, name: str, routes: Routes, baseline: Model
) -> Agent:
    suite, app = loaded.suite, workspace.agents[name]
    if name in workspace.patterns and name not in FURTHER_PATTERNS:
        raise InputError(f"The agent '{name}' has the name of a pattern. Give it another.")
    _check_it_can_be_graded(loaded, name, app)
    told = [suite.instructions, *(role.instructions for role in suite.roles), suite.answer_format]
    if app.url:
        body = as_text(app.body)
        _check_it_is_told_all(suite, name, [one for one in _PARTS if f"{{{one}}}" in body])
    if not app.is_metered:
        return Service(name, Webhook(name, app), paragraphs(*told))
    launch, find_sources = _launcher(workspace, suite, name, app)
    pulse = Pulse() if inspect.iscoroutinefunction(app.function) else None  # They share a loop.
    return App(
        name,
        launch,
        find_sources,
        paragraphs(*told),
        routes,
        baseline,
        app.timeout_s,
        pulse,
    )


async def try_loading(agent: Agent) -> None:
    if isinstance(agent, App) and isinstance(agent.launch, Workers):
        services = Services()
        try:
            (await agent.launch.load(services)).ending.close()
        finally:
            await services.close()


def _launcher(
    workspace: Workspace, suite: Suite, name: str, app: AgentSettings
) -> tuple[Launcher, Callable[[], Sources]]:
    surroundings = Surroundings(workspace.root, workspace.secret_variables)
    shapes = [ToolShape(tool.definition, tool.annotations) for tool in suite.tools.values()]
    check_wanted = partial(_check_it_is_told_all, suite, name)
    if app.command:
        if app.stdin == "message":
            check_wanted(["instructions"])
        command = Command(name, app.command, app.stdin, surroundings)
        return command, partial(sources_of_command, app.command, workspace.root)
    if isinstance(app.function, str):
        workers = Workers(name, app.function, shapes, surroundings, check_wanted)
        return workers, partial(sources_of_command, app.function, workspace.root)
    if app.function:
        in_process = InProcess(name, app.function, shapes)
        check_wanted(in_process.wanted)
        return in_process, partial(sources_of_function, app.function)
    assert app.proxy_port
    sent = as_text([app.body, app.answer_field])
    return MeteredService(Webhook(name, app), app.proxy_port), lambda: {"": sent}


def _check_it_can_be_graded(loaded: LoadedSuite, name: str, app: AgentSettings) -> None:
    is_on_calls = loaded.suite.grader in tools.GRADERS
    if loaded.suite.world and not loaded.file and not is_on_calls and not app.function:
        raise InputError(
            f"'{loaded.name}' is graded on the end state of its tools, which '{name}' cannot "
            "reach. Give it as a Python function, or grade its answers."
        )
    if is_on_calls and not app.is_metered:
        raise InputError(
            f"'{loaded.name}' is graded on tool calls, and those of '{name}' cannot be seen. "
            "Give it a proxy_port, and point its base URL there."
        )


def _check_it_is_told_all(suite: Suite, name: str, taken: Collection[str]) -> None:
    parts = {"history" if part == "messages" else part for part in taken}
    for part in ("instructions", "history"):
        if part not in parts and any(getattr(task, part) for task in suite.tasks):
            raise InputError(
                f"These tasks have their own `{part}`, and the agent '{name}' does not take that. "
                "Add it to the function's parameters or the request's body, "
                "or change the command's `stdin`."
            )
