"""How some frames differ from what a grade makes of them, as a viewer would say it."""

import numpy as np

from aval_continuity import remedies
from aval_continuity.colours import SRGB_TO_LINEAR, delta_e
from aval_continuity.features import tone
from aval_continuity.features.images import GAMMA, LEVEL, LUMA, Image
from aval_continuity.remedies.sentences import is_video_range
from aval_continuity.results import Size

_TURNED = 20  # degrees of hue, from which that is what a viewer sees of a grade
_CAST = 0.5  # ΔE of the mean colour, under which it has no cast
_HUES = ("redder", "greener", "bluer"), ("more cyan", "more magenta", "yellower")


def likely_cause(remedy: remedies.Grade) -> str:
    if remedy.matrix:
        return f" It was most likely encoded with the {remedy.matrix} matrix, and is read with another."
    return " Its video range, 16 to 235, was most likely read as full range." * is_video_range(remedy)


def described(kind: str, remedy: remedies.Grade, colours: Image) -> tuple[str, Size]:
    """`kind` is the family of grades that the remedy was fitted in."""
    mended = tone.Grade(*remedy.terms).of_colours(colours)
    change = (colours - mended).mean(axis=0)
    shift, lighter = float(np.sqrt(np.square(change).mean())), abs(float(change @ LUMA))
    if kind == "saturation" and abs(remedy.saturation - 1) * _chroma(colours) >= lighter:
        return _spread(kind, remedy.saturation)
    gain = remedy.gains[1] ** (1 / GAMMA)
    if kind == "contrast" and abs(gain - 1) > shift:  # or it is mostly a lift
        return _spread(kind, gain)
    now, right = (
        np.interp(c / LEVEL, range(256), SRGB_TO_LINEAR).mean(axis=0) + 1e-5 for c in (colours, mended)
    )
    stops = np.log2(now / right)
    brightness = float(stops @ LUMA)
    if kind == "hue" or abs(remedy.hue) >= _TURNED:
        turn = f"{abs(remedy.hue):.0f}° further round in hue"
        return turn, Size(round(delta_e(now, right), 1), "deltaE")
    if kind == "all" and (plainer := _beyond(shift, colours, mended)):
        return _spread(*plainer)
    if (size := abs(brightness)) >= np.ptp(stops) or kind == "exposure":  # which tints only what it clips
        way = "brighter" if brightness > 0 else "darker"
        curve = f" (gamma {1 / remedy.gamma:.2f})" if kind == "gamma" else ""
        return f"{size:.{1 if size >= 0.1 else 2}f} stops {way}{curve}", Size(round(size, 2), "stops")
    hue, difference = stops - stops.mean(), delta_e(now, right)
    if difference < _CAST and (plainer := _beyond(0, colours, mended)):
        return _spread(*plainer)
    channel = int(np.abs(hue).argmax())
    cast = f"{_HUES[int(hue[channel] < 0)][channel]} (ΔE {difference:.0f})"
    return cast, Size(round(difference, 1), "deltaE")


def _beyond(shift: float, colours: Image, mended: Image) -> tuple[str, float] | None:
    """Contrast or saturation, with its factor, if either changes by more than the mean colour's `shift`."""

    def spreads(colours: Image) -> dict[str, float]:
        return {"contrast": float((colours @ LUMA).std()), "saturation": _chroma(colours)}

    now, right = spreads(colours), spreads(mended)
    kind = max(now, key=lambda kind: abs(now[kind] - right[kind]))
    return (kind, right[kind] / max(now[kind], LEVEL)) if abs(now[kind] - right[kind]) > shift else None


def _chroma(colours: Image) -> float:
    return float(np.sqrt(np.square(colours - (colours @ LUMA)[:, None]).mean()))


def _spread(kind: str, factor: float) -> tuple[str, Size]:
    percent = round(abs(1 / max(factor, 0.01) - 1) * 100)
    return f"{percent}% {'lower' if factor > 1 else 'higher'} in {kind}", Size(percent, "percent")
