"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

PIXELS = numba.types.Array(numba.uint32, 2, "C", readonly=True)
TABLE = numba.types.Array(numba.float64, 1, "C", readonly=True)

# Fusing a multiply with an add is the only liberty taken with floating point.
_OPTIONS = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}


def kernel(*arguments: Any) -> Callable[[F], F]:
    """Compile now, for these argument types and no others."""

    def compile_(function: F) -> F:
        try:
            return cast(F, _cached(function, arguments))
        except (RuntimeError, OSError):  # nowhere to keep the cache: a read-only install, or a full disk
            return cast(F, numba.njit(arguments, **_OPTIONS)(function))

    return compile_


class _Cache(FunctionCache):  # type: ignore[misc]
    """Before numba loads machine code it sets up its whole compiler, which takes a sixth of a small check.

    The code needs only the runtime that allocates arrays. If none is found, compiling sets up the rest.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def _cached(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = cache = _Cache(function)
    try:
        compiled.compile(arguments)
    except Exception:  # the cache is pickled, so a damaged file can raise anything; a real fault comes back
        cache.flush()
        compiled.compile(arguments)
    compiled.disable_compile()
    return compiled


def helper(function: F) -> F:
    """A piece of a kernel, compiled into its callers."""
    return cast(F, numba.njit(**_OPTIONS)(function))
