"""Changes to straight RGBA frames, by amounts that the findings should give back."""

import cv2
import numpy as np

from aval_continuity.colours import SRGB_TO_LINEAR


def expose(frame, stops):
    """Scale each channel in linear light."""
    light = SRGB_TO_LINEAR[:, None] * np.exp2(np.broadcast_to(np.asarray(stops), 3))
    levels = np.column_stack([np.interp(light, SRGB_TO_LINEAR, np.arange(256)), np.arange(256)])
    return np.asarray(cv2.LUT(frame, np.rint(levels).astype(np.uint8)[:, None]), np.uint8)


def transform(
    clip,
    scale,
    centre,
    shift=(0, 0),
    degrees=0,
):
    matrix = cv2.getRotationMatrix2D(centre, degrees, scale)
    matrix[:, 2] = np.add(matrix[:, 2], shift)

    def warp(frame):
        moved = cv2.warpAffine(
            cv2.cvtColor(frame, cv2.COLOR_RGBA2mRGBA),
            matrix,
            frame.shape[1::-1],
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(cv2.cvtColor(moved, cv2.COLOR_mRGBA2RGBA), np.uint8)

    return np.array([warp(frame) for frame in clip])
