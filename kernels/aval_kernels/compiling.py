"""The one way that kernels are compiled: when first called, for the kinds of argument that they are given.

A kernel takes arrays, numbers and tuples of those. It allocates nothing, cannot raise and returns nothing,
so its machine code needs no part of numba, and a later process can load that without importing numba. That
saves a third of a small check. Wherever it cannot be done, numba runs the kernel from a cache of its own.
"""

import ctypes
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, ParamSpec, TypeVar

from aval_kernels.arguments import Kind, spread

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

# Code that will not link ends the process, so this is done only on the system where it is tested.
_STANDS_ALONE = sys.platform == "linux"
_STRICT = frozenset({"contract"})
_LOOSE = _STRICT | {"reassoc", "nnan", "ninf", "nsz"}
_HELPERS: dict[Callable[..., Any], frozenset[str] | None] = {}
_COMPILING = threading.Lock()  # numba's modules import each other in circles, which two threads must not do


def kernel(function: Callable[P, None]) -> "Kernel[P]":
    """Fusing a multiply with an add is the only liberty taken with floating point."""
    return Kernel(function, _STRICT)


def loose_kernel(function: Callable[P, None]) -> "Kernel[P]":
    """For finite numbers, which may be added in any order. So sums and maxima vectorise."""
    return Kernel(function, _LOOSE)


def helper(function: F) -> F:
    """A piece of a kernel, compiled into its callers, and with their liberties."""
    _HELPERS[function] = None
    return function


def loose_helper(function: F) -> F:
    """A piece of any kernel, with the liberties of a `loose_kernel`."""
    _HELPERS[function] = _LOOSE
    return function


class Kernel(Generic[P]):
    def __init__(self, function: Callable[P, None], liberties: frozenset[str]) -> None:
        self._function, self._liberties = function, liberties
        self._compiled: dict[tuple[Kind, ...], Callable[[tuple[Any, ...], list[float]], None]] = {}

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> None:
        words: list[float] = []
        kinds = spread(arguments, words)
        if kinds not in self._compiled:
            with _COMPILING:
                if kinds not in self._compiled:
                    self._compiled[kinds] = self._compile(arguments, words, kinds)
        self._compiled[kinds](arguments, words)

    def _compile(
        self, sample: tuple[Any, ...], words: list[float], kinds: tuple[Kind, ...]
    ) -> Callable[[tuple[Any, ...], list[float]], None]:
        if _STANDS_ALONE:
            with suppress(Exception):  # a fault in the kernel itself comes back below
                from aval_kernels.machine_code import address_of

                types = (ctypes.c_double if isinstance(word, float) else ctypes.c_ssize_t for word in words)
                address = address_of(self._function, kinds, lambda: self._assembly(kinds))
                entry = ctypes.CFUNCTYPE(None, *types)(address)  # ctypes releases the GIL
                return lambda _, words: entry(*words)
        from aval_kernels.through_numba import dispatcher_of

        dispatcher = dispatcher_of(self._function, self._liberties, _HELPERS, sample)
        return lambda arguments, _: dispatcher(*arguments)

    def _assembly(self, kinds: tuple[Kind, ...]) -> tuple[str, str]:
        from aval_kernels.through_numba import assembly_of

        return assembly_of(self._function, self._liberties, _HELPERS, kinds)
