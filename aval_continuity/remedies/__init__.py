"""Each remedy as data, with the sentence that tells a person to apply it and the edit that it makes to a
project.
"""

from aval_continuity.remedies.kinds import (
    AddFrames,
    DropFrames,
    Grade,
    MovePortal,
    Reencode,
    Remedy,
    Reorder,
    Repaint,
    ReplaceFrames,
    Retouch,
    ReverseFrames,
    Scale,
    Shift,
    StartAt,
    SwapFrames,
    Trim,
    Unpremultiply,
)

__all__ = [
    "AddFrames",
    "DropFrames",
    "Grade",
    "MovePortal",
    "Reencode",
    "Remedy",
    "Reorder",
    "Repaint",
    "ReplaceFrames",
    "Retouch",
    "ReverseFrames",
    "Scale",
    "Shift",
    "StartAt",
    "SwapFrames",
    "Trim",
    "Unpremultiply",
]
