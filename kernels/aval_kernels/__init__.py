"""Per-pixel work, compiled by numba. Arrays in, numbers or arrays out.

Kernels are serial and release the GIL, so callers choose the threads and results never depend on them.
A pixel is one `uint32` holding 8-bit straight RGBA, red in the low byte.
"""

from aval_kernels.difference import Difference, difference
from aval_kernels.patch import Patch
from aval_kernels.reduction import reduce
from aval_kernels.visibility import visible_part

__all__ = ["Difference", "Patch", "difference", "reduce", "visible_part"]
