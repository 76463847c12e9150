"""Per-pixel work, compiled by numba. Arrays in, numbers or arrays out.

Kernels are serial and release the GIL, so callers choose the threads and results never depend on them.
A pixel is one `uint32` holding 8-bit straight RGBA, red in the low byte.

Loading numba takes longer than most decoding, so each module is imported when it is first used.
"""

import importlib
import threading
from typing import TYPE_CHECKING, Any

from aval_kernels.patch import Patch as Patch

if TYPE_CHECKING:
    from aval_kernels.backdrop import stand_out as stand_out
    from aval_kernels.blocks import change_by_cell as change_by_cell
    from aval_kernels.changes import levelled_distance as levelled_distance
    from aval_kernels.changes import ranked_change as ranked_change
    from aval_kernels.colouring import LOG_BIN as LOG_BIN
    from aval_kernels.colouring import colour_spread as colour_spread
    from aval_kernels.colouring import log_lumas as log_lumas
    from aval_kernels.comparison import Difference as Difference
    from aval_kernels.comparison import difference as difference
    from aval_kernels.conversion import to_rgba as to_rgba
    from aval_kernels.plane_reduction import busy_box as busy_box
    from aval_kernels.plane_reduction import reduce_planes as reduce_planes
    from aval_kernels.reduction import reduce as reduce
    from aval_kernels.slopes import GRADES as GRADES
    from aval_kernels.slopes import MOVEMENTS as MOVEMENTS
    from aval_kernels.slopes import slope_products as slope_products
    from aval_kernels.surprise import surprises as surprises
    from aval_kernels.visibility import visible_part as visible_part

_MODULES = {
    "backdrop": ("stand_out",),
    "blocks": ("change_by_cell",),
    "changes": ("levelled_distance", "ranked_change"),
    "colouring": ("LOG_BIN", "colour_spread", "log_lumas"),
    "comparison": ("Difference", "difference"),
    "conversion": ("to_rgba",),
    "plane_reduction": ("busy_box", "reduce_planes"),
    "reduction": ("reduce",),
    "slopes": ("GRADES", "MOVEMENTS", "slope_products"),
    "surprise": ("surprises",),
    "visibility": ("visible_part",),
}
_LOADING = threading.Lock()  # numba's own modules import each other in circles, which two threads must not do


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            with _LOADING:
                return globals().setdefault(
                    name, getattr(importlib.import_module(f"{__name__}.{module}"), name)
                )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
