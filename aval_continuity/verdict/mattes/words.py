"""The finding for a slip in a unit's transparency."""

from aval_continuity import remedies
from aval_continuity.project import Unit
from aval_continuity.results import Finding, Size
from aval_continuity.verdict.causes import colour, mismatch
from aval_continuity.verdict.mattes.slips import Slip
from aval_continuity.words import count

_OTHERS = "what it is joined to"
_VIDEO_BLACK = range(14, 19)  # levels


def finding_for(unit: Unit, slip: Slip, height: int) -> Finding:
    """On a canvas of that `height`."""
    if slip.kind == "matted":
        red, green, blue = (round(255 * channel) for channel in slip.amounts)
        remedy = remedies.Unpremultiply(unit=unit.id, range=(0, unit.length), matte=(red, green, blue))
        return colour.CAUSE.finding(colour.matted(remedy).message, "", unit.id, remedy=remedy)
    message, advice, size = _words(unit.id, slip, height)
    again = remedies.ReplaceFrames(unit=unit.id, first=0, frames=unit.length)
    return mismatch.CAUSE.finding(message, advice, unit.id, size, remedy=again)


def _words(name: str, slip: Slip, height: int) -> tuple[str, str, Size | None]:
    amount = slip.amounts[0] if slip.amounts else 0
    percent = round(100 * amount)
    match slip.kind:
        case "inverted":
            message = f"The alpha of {name} is inverted: its subject is clear, and all around it is solid."
            return message, "Leave its alpha channel uninverted.", None
        case "veiled":
            message = f"What should be clear in {name} is {percent}% opaque, so a veil covers the canvas."
            is_limited = round(255 * amount) in _VIDEO_BLACK
            advice = "Write its alpha in full range, not 16-235." if is_limited else "Turn off its backdrop."
            return message, advice, Size(percent, "percent")
        case "faint":
            message = f"{name} is only {percent}% as opaque as {_OTHERS}."
            return message, "Check the opacity of its layers.", Size(100 - percent, "percent")
        case "hard":
            message = f"Each pixel of {name} is either solid or clear, but {_OTHERS} has soft ones too."
            return message, "Use a format that has 8 bits of alpha, as a GIF has not.", None
        case "bare":
            message = f"Something part transparent, such as a shadow or a glow, is missing from {name}."
            return message, "Check that all its layers are turned on.", None
        case "divided":
            message = (
                f"What is part transparent in {name} is too light. "
                "Its straight alpha was most likely taken for premultiplied."
            )
            return message, "Have its footage read as straight (unmatted) alpha.", None
    way, pixels = "tighter" if slip.kind == "choked" else "looser", max(round(amount * height), 1)
    message = f"The outline of {name} is about {count(pixels, 'pixel')} {way} than that of {_OTHERS}."
    return message, "Cut it out with the same choke as the other clips.", Size(pixels, "pixels")
