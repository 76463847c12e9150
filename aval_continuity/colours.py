"""What we take from colour-science, without its side effects.

Importing it takes a quarter of a second, so the one table that every run needs is kept in a file.
`python -m aval_continuity.colours` writes that file again.
"""

import sys
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TABLE_FILE = Path(__file__).with_name("srgb_to_linear.txt")
_IMPORTING = threading.Lock()

SRGB_TO_LINEAR: NDArray[np.float64] = np.fromfile(_TABLE_FILE, sep="\n")


@cache
def colour_science() -> Any:
    """The `colour` module, with what its import does to the process undone.

    It warns, sets numpy's print options, and leaves mocks in the place of SciPy and Matplotlib if they are
    missing. With those, `import numba` fails, and a program that imports us would draw its plots on nothing.
    To depend on those two instead would add 260 MB to an install, and treble the time of this import.
    """
    from unittest.mock import NonCallableMock

    with _IMPORTING, warnings.catch_warnings(), np.printoptions():
        warnings.simplefilter("ignore")
        before = set(sys.modules)
        import colour

        for name in set(sys.modules) - before:
            if isinstance(sys.modules[name], NonCallableMock):
                del sys.modules[name]
    return colour


def srgb_table() -> NDArray[np.float64]:
    """The sRGB EOTF (IEC 61966-2-1) at each 8-bit level."""
    return np.asarray(colour_science().models.eotf_sRGB(np.arange(256) / 255), np.float64)


def delta_e(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """CIEDE2000 between two colours in linear sRGB."""
    colour = colour_science()
    with colour.domain_range_scale("reference"):  # a program that imports us may have set another
        labs = colour.XYZ_to_Lab(colour.sRGB_to_XYZ([first, second], apply_cctf_decoding=False))
        return float(colour.difference.delta_E_CIE2000(*labs))


if __name__ == "__main__":
    _TABLE_FILE.write_text("".join(f"{value!r}\n" for value in srgb_table().tolist()))
