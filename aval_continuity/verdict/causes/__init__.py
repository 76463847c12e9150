"""One module for each code. To add a code, add a module with a `CAUSE`."""

import importlib
import pkgutil
from functools import cache

from aval_continuity.verdict.cause import Cause


@cache
def all_causes() -> tuple[Cause, ...]:
    """Simplest first."""
    names = [found.name for found in pkgutil.iter_modules(__path__) if not found.ispkg]
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return tuple(
        sorted((module.CAUSE for module in modules), key=lambda cause: (cause.complexity, cause.code))
    )
