"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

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


def _cached(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return numba.njit(arguments, cache=True, **_OPTIONS)(function)
    except Exception:  # the cache is pickled, so a damaged file can raise anything; a real fault comes back
        numba.njit(cache=True, **_OPTIONS)(function).recompile()  # nothing is compiled, so this empties it
        return numba.njit(arguments, cache=True, **_OPTIONS)(function)


def helper(function: F) -> F:
    """A piece of a kernel, compiled into its callers."""
    return cast(F, numba.njit(**_OPTIONS)(function))
