"""Per-pixel work, compiled by numba. Arrays in, numbers or arrays out.

Kernels are serial and release the GIL, so callers choose the threads and results never depend on them.
A pixel is one `uint32` holding 8-bit straight RGBA, red in the low byte.
"""

from aval_kernels.backdrop import mark_standing_out as mark_standing_out
from aval_kernels.backdrop import matte as matte
from aval_kernels.blocks import change_by_cell as change_by_cell
from aval_kernels.changes import levelled_distances as levelled_distances
from aval_kernels.changes import ranked_change as ranked_change
from aval_kernels.colouring import PALETTE_LEVELS as PALETTE_LEVELS
from aval_kernels.colouring import colour_spread as colour_spread
from aval_kernels.comparison import Difference as Difference
from aval_kernels.comparison import difference as difference
from aval_kernels.conversion import to_rgba as to_rgba
from aval_kernels.edges import Edges as Edges
from aval_kernels.edges import edges as edges
from aval_kernels.extent import busy_box as busy_box
from aval_kernels.least_squares import fit_models as fit_models
from aval_kernels.log_lumas import DARK as DARK
from aval_kernels.log_lumas import LOG_BIN as LOG_BIN
from aval_kernels.log_lumas import log_lumas as log_lumas
from aval_kernels.maps import change_maps as change_maps
from aval_kernels.moves import likeliest_moves as likeliest_moves
from aval_kernels.novelty import novelties as novelties
from aval_kernels.patch import Patch as Patch
from aval_kernels.plane_reduction import reduce_planes as reduce_planes
from aval_kernels.reduction import reduce as reduce
from aval_kernels.scattering import count_sketch as count_sketch
from aval_kernels.sharpness import detail as detail
from aval_kernels.slopes import GRADES as GRADES
from aval_kernels.slopes import MOVEMENTS as MOVEMENTS
from aval_kernels.slopes import slope_products as slope_products
from aval_kernels.step_energy import step_energy as step_energy
from aval_kernels.surprise import surprises as surprises
from aval_kernels.swatches import SWATCH as SWATCH
from aval_kernels.swatches import patch_swatches as patch_swatches
from aval_kernels.swatches import plane_swatches as plane_swatches
from aval_kernels.textures import shaded as shaded
from aval_kernels.visibility import visible_part as visible_part
