"""How findings name frames."""

from aval_continuity.project import Point, Seam


def frame_name(point: Point) -> str:
    """Counted from the unit's start, as portal frames are."""
    return f"frame {point.index} of {point.unit.id}"


def crossing(seam: Seam) -> str:
    """`from frame 11 of a to frame 0 of b`."""
    if seam.kind == "loop":
        return f"from frame {seam.origin.index} back to {frame_name(seam.entry)}"
    origin = f"any frame of {seam.origin.unit.id}" if seam.kind == "cut" else frame_name(seam.origin)
    return f"from {origin} to {frame_name(seam.entry)}"
