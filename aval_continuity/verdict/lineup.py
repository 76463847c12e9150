"""A ring's bodies side by side on one stage, each summed up over its cycle."""

from concurrent.futures import Executor
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.plan import samples
from aval_continuity.project import Project, Ring, Unit
from aval_continuity.results import Region
from aval_continuity.verdict.gait import Gait
from aval_continuity.verdict.stage import LUMINANCE, Images, Stage, blurred, solid

Values = NDArray[np.float64]

DARK = 0.0006  # linear light; added before a logarithm, so that noise in the blacks stays small
_MOST_COLOURS = 2500  # cells that stand for a body's colour

# How much each measure varies round a sound ring, beside the others of its kind.
ACROSS_VARIES = (1.2, 1.5, 1.8, 0.6, 0.6, 0.8, 0.55)  # head, waist, feet; mean, median, and two midranges
SIZE_VARIES = (0.7, 0.55, 0.75, 1.6, 2.2)  # root of the area; three spans of height, longest first; width


@dataclass(frozen=True)
class Figure:
    """One body. Each list holds several measures of one thing, since a weapon or a shadow skews some."""

    body: Unit
    across: Values  # horizontal positions, in cells
    down: Values  # vertical positions, in cells
    size: Values  # natural logarithms of lengths
    height: float  # in cells
    brightness: Values  # stops
    tint: Values  # stops of red, and of blue, over green: (2, measures)
    colour: Values  # mean linear RGB
    parts: Values  # where the light, dark, red... parts lie from the centre, in cells: (2, parts)
    region: Region
    gait: Gait

    @property
    def period(self) -> float:
        """Frames in one cycle."""
        return self.body.length / self.gait.cycles


class Lineup:
    """`figures` is in the ring's order, and empty if some body shows nothing."""

    def __init__(self, project: Project, ring: Ring, measured: Measurements, pool: Executor) -> None:
        self.ring = ring
        bodies = [project.states[state].body for state in ring.states]
        self.stage = Stage(measured, bodies)
        figures = list(pool.map(lambda body: _figure(body, self.stage), bodies))
        self.figures = [figure for figure in figures if figure] if all(figures) else []

    @property
    def height(self) -> float:
        """The subject's usual height, in cells."""
        return float(np.median([figure.height for figure in self.figures]))

    def adjacent(self, a: int, b: int) -> bool:
        return abs(a - b) == 1 or (self.ring.cyclic and abs(a - b) == len(self.figures) - 1)


def quantiles(profiles: NDArray[np.floating], levels: list[float]) -> Values:
    """Where each row of `profiles` reaches each share of its total, in fractional cells."""
    totals = np.cumsum(np.pad(profiles.astype(np.float64) + 1e-9, ((0, 0), (1, 0))), axis=1)
    edges = np.arange(totals.shape[1])
    return np.array([np.interp(np.multiply(levels, total[-1]), total, edges) for total in totals])


def _figure(body: Unit, stage: Stage) -> Figure | None:
    keys = samples(body)
    cover = stage.cover(keys)
    weight = solid(cover)
    outline = weight.mean(axis=0)
    if outline.sum() < 4 or cover.max() < 0.02:
        return None
    heights = quantiles(weight.sum(axis=2), [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])
    down = heights.mean(axis=0)
    whole = quantiles(outline.sum(axis=0)[None], [0.1, 0.3, 0.5, 0.7, 0.9])[0]
    rows = np.arange(len(outline)) + 0.5
    bands = np.array([np.exp(-0.5 * ((rows - y) / (0.1 * stage.height)) ** 2) for y in down[[1, 3, 5]]])
    columns = np.arange(outline.shape[1]) + 0.5
    profiles = np.vstack([bands @ outline, outline.sum(axis=0)]) + 1e-9
    across = np.array([*profiles @ columns / profiles.sum(axis=1), whole[2], *(whole[:2] + whole[:2:-1]) / 2])
    lengths = [np.sqrt(outline.sum()), *(down[:3:-1] - down[:3]), whole[4] - whole[0]]

    cells = np.flatnonzero(stage.inside(cover))
    light = stage.light(keys).reshape(-1, 4)[cells[:: cells.size // _MOST_COLOURS + 1]]
    colours = light[:, :3] / np.maximum(light[:, 3:], 1e-4)
    logs = np.log2(colours + DARK)
    luminance = np.log2(colours @ LUMINANCE + DARK)
    colour = colours.mean(axis=0, dtype=np.float64)
    brightness = [*np.quantile(luminance, [0.25, 0.5, 0.75, 0.9]), luminance.mean()]
    hues = logs[:, [0, 2]] - logs[:, [1]]
    means = np.log2(colour + DARK)
    tint = np.vstack(
        [*np.quantile(hues, [0.2, 0.5, 0.8], axis=0), hues.mean(axis=0), means[[0, 2]] - means[1]]
    ).T

    look = stage.seen(keys)
    if stage.backdrop:
        look *= cover[..., None]
    levels = np.append(0.5 / np.sqrt(colour + 0.01), 1).astype(
        np.float32
    )  # so that exposure and tint do not count
    pictures = np.array([blurred(image, max(0.03 * stage.height, 1.0)) for image in look]) * levels
    return Figure(
        body=body,
        across=across,
        down=down,
        size=np.log(lengths),
        height=float(down[-1] - down[0]),
        brightness=np.array(brightness, np.float64),
        tint=tint.astype(np.float64),
        colour=colour,
        parts=_parts(look, levels, weight / cover.clip(0.05), outline),
        region=stage.region(*cv2.boundingRect((outline > 0.02).astype(np.uint8))),
        gait=Gait.of(pictures, heights),
    )


def _parts(look: Images, levels: Images, weight: Images, outline: Images) -> Values:
    body, total, squares = np.zeros((3, *look.shape[1:]), np.float32)
    for image, share in zip(look, weight, strict=True):
        cv2.accumulateProduct(image, cv2.merge([share] * 4), body)
        cv2.accumulate(image, total)
        cv2.accumulateSquare(image, squares)
    body = np.ascontiguousarray((body * levels / len(look)).transpose(2, 0, 1))
    red, green, blue = body[:3] - body[3] * (body[:3].sum(axis=(1, 2)) / body[3].sum())[:, None, None]
    contrasts = (red + green + blue) / 3, red - green, blue - green
    maps = [np.maximum(sign * contrast, 0) for contrast in contrasts for sign in (1, -1)]
    moving = np.maximum(squares / len(look) - np.square(total / len(look)), 0) @ np.square(levels)
    # A part that is hardly there stays at the centre, and does not wander with the noise.
    masses = np.array([outline, *maps, moving], np.float64) + 1e-3 * outline
    profiles = masses.sum(axis=1), masses.sum(axis=2)
    centres = np.array([p @ np.arange(p.shape[1]) / p.sum(axis=1) for p in profiles])
    return np.asarray(centres[:, 1:] - centres[:, :1], np.float64)
