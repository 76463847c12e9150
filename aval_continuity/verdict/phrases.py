"""How findings name frames and ranges."""

from aval_continuity.project import Point, Seam, Unit
from aval_continuity.results import Region


def frame_name(point: Point) -> str:
    """Counted from the unit's start, as portal frames are."""
    return f"frame {point.index} of {point.unit.id}"


def crossing(seam: Seam) -> str:
    """`from frame 11 of a to frame 0 of b`."""
    if seam.kind == "loop":
        return f"from frame {seam.origin.index} back to {frame_name(seam.entry)}"
    origin = f"any frame of {seam.origin.unit.id}" if seam.kind == "cut" else frame_name(seam.origin)
    return f"from {origin} to {frame_name(seam.entry)}"


def whereabouts(region: Region) -> str:
    return f"{region.width}×{region.height} pixels at ({region.x}, {region.y})"


def timing_fix(seam: Seam, surplus: int | None) -> str:
    """For a seam that `surplus` frames too many lead up to; None if the number is not known."""
    unit = seam.origin.unit
    if seam.edge and seam.kind == "departure" and seam.edge.start.type == "portal" and unit.loops:
        where = "" if surplus is None else f" to frame {(seam.origin.index - surplus) % unit.length}"
        return f"Move this portal{where}; the suggest command lists the frames that fit."
    if surplus is None:
        return f"Correct the range of {unit.id}, or export the frames that are missing."
    if surplus < 0:
        return f"Export the missing frames, and lengthen the range of {unit.id} to hold them."
    if surplus >= unit.length:
        return f"Trim the repeated frames from {seam.entry.unit.id}."
    return f"Shorten the range of {unit.id} to {_trimmed(unit, surplus, seam.origin.direction == 'forward')}."


def _trimmed(unit: Unit, frames: int, at_end: bool) -> str:
    return f"[{unit.start}, {unit.end - frames}]" if at_end else f"[{unit.start + frames}, {unit.end}]"
