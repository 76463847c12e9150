"""One reduced frame, with a retouch applied, and what that has cost it."""

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features import tone
from aval_continuity.features.frame_features import FrameFeatures, Loss
from aval_continuity.features.images import Image, solid, warped
from aval_continuity.features.raster import Raster


def retouched(frame: FrameFeatures, remedy: remedies.Retouch, number: int) -> FrameFeatures:
    image, grid, loss, share = frame.image, frame.grid, frame.loss, remedy.share(number)
    backdrop = grid.backdrop.image if grid.backdrop and remedy.subject_only else None
    match remedy:
        case remedies.Repaint():
            image = _painted_out(frame, remedy.region)
        case _ if not share:
            return frame
        case remedies.Shift() | remedies.Scale():
            factor, offset = map(np.array, remedy.movement(share))
            shift = (offset + (grid.left, grid.top) * (factor - 1)) / grid.cell
            corners = np.array([[0, 0], [grid.columns, grid.rows]])
            image, loss = (
                warped(image, shift, factor),
                Loss(float(np.abs(corners * (factor - 1) + shift).max())).with_(loss),
            )
            if backdrop is not None:  # only what is in front of it moves
                behind = 1 - warped(solid(frame.cover), shift, factor)[..., None]
                image = (image + (backdrop - warped(backdrop, shift, factor)) * behind).clip(0, 1)
        case remedies.Grade():
            grade = tone.Grade(*remedy.terms)
            graded = grade.apply(image, share)
            image = (
                graded
                if backdrop is None
                else _in_front(frame, graded, grade.apply(backdrop, share) - backdrop)
            )
            black, white = grade.of_colours(np.array([[0] * 3, [1] * 3], np.float32), share)
            loss = Loss(0, float(black.max()), tuple(white.tolist())).with_(loss)
        case remedies.Unpremultiply():
            image, loss = tone.unpremultiplied(image), Loss(0, soft_colours=True).with_(loss)
    return FrameFeatures(Raster(image), grid, loss)


def _in_front(frame: FrameFeatures, graded: Image, behind: Image) -> Image:
    """Only the subject is graded. Its edge cells are in part backdrop, which would change by `behind`."""
    cover = solid(frame.cover)
    mixed = cover * (1 - cv2.GaussianBlur(cover, (3, 3), 0))
    image = frame.image + (graded - frame.image) * cover[..., None] - behind * mixed[..., None]
    return np.asarray(image.clip(0, 1), np.float32)


def _painted_out(frame: FrameFeatures, region: tuple[int, int, int, int]) -> Image:
    """We cannot draw what should be there, so the region is made the same in every frame."""
    x, y, width, height = region
    (left, top), (right, bottom) = frame.grid.in_cells(x, y), frame.grid.in_cells(x + width, y + height)
    image = frame.image.copy()
    image[max(int(top) - 1, 0) : int(bottom) + 1, max(int(left) - 1, 0) : int(right) + 1] = frame.image[0, 0]
    return image
