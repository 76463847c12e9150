"""A kernel's arguments, as the addresses and numbers that a C function takes."""

from ctypes import addressof, c_char
from typing import Any

import numpy as np

# An array's kind is the character of its type, once for each dimension.
Kind = str | type[int] | type[float] | tuple["Kind", ...]


def spread(arguments: tuple[Any, ...], words: list[float]) -> tuple[Kind, ...]:
    """Add each argument to `words`, and return their kinds. An array is its address and then its shape."""
    kinds: list[Kind] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            words.append(_address(argument))
            words += argument.shape
            kinds.append(argument.dtype.char * argument.ndim)
        elif isinstance(argument, tuple):
            kinds.append(spread(argument, words))
        else:
            number = float if isinstance(argument, (float, np.floating)) else int
            words.append(number(argument))
            kinds.append(number)
    return tuple(kinds)


def _address(array: Any) -> int:
    try:  # the quicker way is only for an array that is whole, not empty, and may be written to
        return addressof(c_char.from_buffer(array))
    except (TypeError, ValueError):
        if not array.flags.c_contiguous:
            raise ValueError("a kernel's arrays must be C-contiguous; use np.ascontiguousarray") from None
        return int(array.ctypes.data)
