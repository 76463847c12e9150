"""How findings name frames and places."""

from aval_continuity.project import Point, Seam
from aval_continuity.results import Region


def frame_name(point: Point) -> str:
    """Counted from the unit's start, as portal frames are."""
    return f"frame {point.index} of {point.unit.id}"


def crossing(seam: Seam) -> str:
    """`from frame 11 of a to frame 0 of b`."""
    if seam.is_within_unit:
        return f"from frame {seam.origin.index} {'back ' * (seam.kind == 'loop')}to {frame_name(seam.entry)}"
    origin = f"any frame of {seam.origin.unit.id}" if len(seam.origins) > 1 else frame_name(seam.origin)
    return f"from {origin} to {frame_name(seam.entry)}"


def whereabouts(region: Region) -> str:
    return f"{region.width}×{region.height} pixels at ({region.x}, {region.y})"
