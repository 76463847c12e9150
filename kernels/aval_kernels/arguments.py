"""A kernel's arguments, as the addresses and numbers that a C function takes."""

from typing import Any, NamedTuple

import numpy as np


class Array(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int


Kind = Array | type[int] | type[float] | tuple["Kind", ...]


def spread(arguments: tuple[Any, ...], words: list[float]) -> tuple[Kind, ...]:
    """Add each argument to `words`, and return their kinds. An array is its address and then its shape."""
    kinds: list[Kind] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if not argument.flags.c_contiguous:
                raise ValueError("a kernel's arrays must be C-contiguous; use np.ascontiguousarray")
            words += argument.ctypes.data, *argument.shape
            kinds.append(Array(argument.dtype, argument.ndim))
        elif isinstance(argument, tuple):
            kinds.append(spread(argument, words))
        else:
            number = float if isinstance(argument, float | np.floating) else int
            words.append(number(argument))
            kinds.append(number)
    return tuple(kinds)
