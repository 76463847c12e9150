"""All that is asked of numba. Only a process that has a kernel to compile imports this."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from aval_kernels.arguments import Kind

Function = Callable[..., Any]
Liberties = frozenset[str]  # LLVM's fast-math flags
Helpers = Mapping[Function, Liberties | None]  # None takes its caller's


def assembly_of(
    function: Function, liberties: Liberties, helpers: Helpers, kinds: tuple[Kind, ...]
) -> tuple[str, str]:
    """LLVM's assembly for a C function that takes what `arguments.spread` gives; and that function's name."""
    options = _options(liberties, helpers)
    types: list[Any] = []

    def word(numba_type: Any) -> str:
        types.append(numba_type)
        return f"word{len(types) - 1}"

    def gathered(kind: Kind) -> str:
        if isinstance(kind, str):
            address = word(numba.types.CPointer(numba.from_dtype(np.dtype(kind[0]))))
            return f"carray({address}, {gathered((int,) * len(kind))})"
        if isinstance(kind, tuple):
            return f"({''.join(f'{gathered(part)}, ' for part in kind)})"
        return word(numba.float64 if kind is float else numba.intp)

    call = f"kernel{gathered(kinds)}"
    names = {
        "__name__": __name__,
        "carray": numba.carray,
        "kernel": numba.njit(inline="always", **options)(function),
    }
    exec(f"def entry({', '.join(f'word{at}' for at in range(len(types)))}): {call}", names)
    entry = numba.cfunc(numba.void(*types), **options)(names["entry"])
    return entry.inspect_llvm(), entry.native_name


def dispatcher_of(
    function: Function, liberties: Liberties, helpers: Helpers, sample: tuple[Any, ...]
) -> Function:
    """The kernel as numba runs it, ready for arguments like `sample`."""
    options, types = _options(liberties, helpers) | {"nogil": True}, tuple(map(numba.typeof, sample))
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
        try:
            dispatcher.compile(types)
        except Exception:  # a damaged pickle can raise anything; a real fault comes back
            dispatcher.recompile()
            dispatcher.compile(types)
    except (RuntimeError, OSError):  # nowhere to keep the cache: a read-only install, or a full disk
        dispatcher = numba.njit(**options)(function)
    return dispatcher  # type: ignore[no-any-return]


def _options(liberties: Liberties, helpers: Helpers) -> dict[str, Any]:
    for helper, own in list(helpers.items()):
        _register(helper, own)
    return {"fastmath": set(liberties), "error_model": "numpy"}


@cache
def _register(helper: Function, liberties: Liberties | None) -> None:
    own = {"fastmath": set(liberties)} if liberties else {}
    register_jitable(error_model="numpy", forceinline=True, **own)(helper)
