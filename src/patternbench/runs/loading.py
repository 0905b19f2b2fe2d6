"""Loading a user's Python files by path."""

import sys
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from patternbench.errors import InputError, explain_crash
from patternbench.files import digest


def load_module(path: Path) -> ModuleType:
    """Its folder becomes a package of its own, so relative imports work and names cannot clash."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        return import_module(f"{_package(path.resolve().parent)}.{path.stem}")
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}") from None
    except Exception as error:
        raise InputError(f"{path} failed to load. {explain_crash(error)}") from None


@cache
def _package(folder: Path) -> str:
    """It sits in a package of the folder above, so that suites can share code."""
    parent = f"_workspace_{digest(str(folder.parent), 8)}"
    own = f"{parent}.{folder.name.replace('.', '/')}"
    for name, location in ((parent, folder.parent), (own, folder)):
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(location)]
        sys.modules.setdefault(name, module_from_spec(spec))
    return own


def load_name(path: Path, name: str) -> Any:
    module = load_module(path)
    if not hasattr(module, name):
        raise InputError(f"{path} must define `{name}`.")
    return getattr(module, name)


def load_reference(root: Path, reference: str) -> Any:
    """`file.py:name`, from bench.toml. As in a script, the file can import its neighbours."""
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"'{reference}' must look like file.py:name.")
    if (folder := str((root / file).resolve().parent)) not in sys.path:
        sys.path.append(folder)
    return load_name(root / file, name)
