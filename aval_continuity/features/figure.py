"""One body of a ring, summed up over its cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import (
    GAMMA,
    LUMA,
    Box,
    Image,
    Values,
    blurred,
    quantiles,
    ranked_at,
    row_sums,
    running_totals,
    solid,
    straight,
)

_DARK = 0.035  # sRGB; added before a logarithm, so that noise in the blacks stays small
_MOST_COLOURS = 2500  # cells that stand for a body's colour
_LAYERS = 12
_PORTRAIT = 24  # cells a side


@dataclass(frozen=True)
class Figure:
    """Each array holds several measures of one thing, since a weapon or a shadow skews some of them."""

    across: Values  # horizontal positions, in cells: head, waist, feet; mean, median, and two midranges
    down: Values  # vertical positions, in cells
    lean: Values  # how far the head and the waist are to the right of the feet, in heights
    size: Values  # natural logarithms: root of the area; three spans of height, longest first; width
    brightness: Values  # stops
    red: Values  # stops, over green
    blue: Values  # stops, over green
    contrast: Values  # natural logarithms of the spread of luma, over its mean
    saturation: Values  # natural logarithms of the distance from grey, over luma
    blacks: Values  # sRGB: how dark the darkest channel gets
    sharpness: Values  # natural logarithm
    edges: Values  # stops by which what is part transparent is brighter than the rest
    opacity: Values  # natural logarithm of the alpha of the most solid parts
    pace: Values  # natural logarithm of how far the picture strays from its mean
    height: float  # in cells
    box: Box
    colours: Image  # (cells, 3), straight
    parts: Values  # where the light, dark, red... parts lie from the centre, in cells: (2, parts)
    picture: Image  # the mean frame
    layers: Values  # its colour at each height from head to foot, with exposure taken out: (layers, 3)
    portrait: Image  # the same, small, centred, and with exposure taken out


def figure_of(frames: Sequence[FrameFeatures]) -> Figure | None:
    """None if the body shows next to nothing."""
    grid = frames[0].grid
    covers, images = np.array([frame.cover for frame in frames]), np.array([frame.image for frame in frames])
    weight = solid(covers)
    outline = weight.mean(axis=0)
    if outline.sum() < 4 or covers.max() < 0.02:
        return None
    down = quantiles(weight.sum(axis=2), [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98]).mean(axis=0)
    whole = quantiles(outline.sum(axis=0)[None], [0.1, 0.3, 0.5, 0.7, 0.9])[0]
    rows, columns = (np.arange(side) + 0.5 for side in outline.shape)
    bands = np.array([np.exp(-0.5 * ((rows - y) / (0.1 * grid.height)) ** 2) for y in down[[1, 3, 5]]])
    profiles = np.vstack([bands @ outline, outline.sum(axis=0)]) + 1e-9
    across = np.array([*profiles @ columns / profiles.sum(axis=1), whole[2], *(whole[:2] + whole[:2:-1]) / 2])

    cells = np.flatnonzero([grid.inside(cover) for cover in covers])
    colours = straight(images.reshape(-1, 4).take(cells[:: cells.size // _MOST_COLOURS + 1], axis=0))
    if grid.backdrop:
        images = images * covers[..., None]
    levels = np.append(0.5 / (colours.T.copy().mean(axis=1) + 0.05), 1).astype(np.float32)
    picture = images.mean(axis=0)
    variance = np.maximum(np.einsum("f...,f...->...", images, images) / len(images) - np.square(picture), 0)
    moving = variance @ np.square(levels)
    levelled = picture * levels
    x, y, width, height = cv2.boundingRect((outline > 0.02).astype(np.uint8))
    return Figure(
        across=across,
        down=down,
        lean=(across[:2] - across[2]) * (1, 2) / max(down[-1] - down[0], 1),
        size=np.log([np.sqrt(outline.sum()), *(down[:3:-1] - down[:3]), whole[4] - whole[0]]),
        **tones(colours),
        sharpness=np.array(
            [np.mean([frame.traits.sharpness for frame in frames[:: len(frames) // 6 + 1]])], np.float64
        ),
        edges=np.array([0.0 if grid.backdrop else _edges(images[:: len(images) // 4 + 1], colours)]),
        opacity=np.log([1.0 if grid.backdrop else ranked_at(covers.take(cells), 0.9)[0] + 0.01]),
        pace=np.log([np.sqrt(blurred(moving, 1.0).mean() * outline.size / grid.area) + 0.01]),
        height=float(down[-1] - down[0]),
        box=(x, y, width, height),
        colours=colours,
        parts=_parts(levelled, outline / np.maximum(covers.mean(axis=0), 0.05), outline, moving),
        picture=picture,
        layers=_layers(levelled, down[0], down[-1]),
        portrait=_portrait(levelled, (across[3], down[3]), grid.height),
    )


def tones(colours: Image) -> dict[str, Values]:
    """The measures of colour, of (cells, 3)."""
    luma, channels = colours @ LUMA, np.ascontiguousarray(colours.T)
    levels, logs = ranked_at(luma, 0.1, 0.25, 0.5, 0.75, 0.9), GAMMA * np.log2(channels + _DARK)
    means, mean = GAMMA * np.log2(channels.mean(axis=1) + _DARK), float(luma.mean()) + _DARK

    def over_green(channel: int) -> list[float]:
        hue = logs[channel] - logs[1]
        return [*ranked_at(hue, 0.2, 0.5, 0.8), hue.mean(), means[channel] - means[1]]

    chroma = np.sqrt(np.square(channels - luma).mean(axis=0))
    spreads = [luma.std(), (levels[4] - levels[0]) / 2.5]
    found = {
        "brightness": GAMMA * np.log2([*(level + _DARK for level in levels[1:]), mean]),
        "red": over_green(0),
        "blue": over_green(2),
        "contrast": np.log(np.array(spreads) / mean + 0.05),
        "blacks": ranked_at(channels.min(axis=0), 0.02, 0.05, 0.1),
        "saturation": np.log(np.array([chroma.mean(), *ranked_at(chroma, 0.85)]) / mean + 0.04),
    }
    return {name: np.asarray(values, np.float64) for name, values in found.items()}


def _edges(images: Image, colours: Image) -> float:
    alpha = images[..., 3].ravel()
    soft = images.reshape(-1, 4).compress((alpha > 0.05) & (alpha < 0.7), axis=0)
    # Where there is hardly any, it counts as the same colour as the rest.
    prior, mean = 0.02 * float(alpha.sum()), float((colours @ LUMA).mean())
    luma = ((soft[:, :3] @ LUMA).sum() + prior * mean) / (soft[:, 3].sum() + prior)
    return float(GAMMA * np.log2((luma + _DARK) / (mean + _DARK)))


def _parts(picture: Image, solidity: Image, outline: Image, moving: Image) -> Values:
    body = np.ascontiguousarray(picture.transpose(2, 0, 1)) * solidity
    red, green, blue = body[:3] - body[3] * (body[:3].sum(axis=(1, 2)) / body[3].sum())[:, None, None]
    contrasts = (red + green + blue) / 3, red - green, blue - green
    maps = [np.maximum(sign * contrast, 0) for contrast in contrasts for sign in (1, -1)]
    # A part that is hardly there stays at the centre, and does not wander with the noise.
    masses = np.array([outline, *maps, moving], np.float64) + 1e-3 * outline
    profiles = masses.sum(axis=1), masses.sum(axis=2)
    centres = np.array([p @ np.arange(p.shape[1]) / p.sum(axis=1) for p in profiles])
    return np.asarray(centres[:, 1:] - centres[:, :1], np.float64)


def _layers(picture: Image, top: float, bottom: float) -> Values:
    """A turn changes these little."""
    edges, rows = top + np.arange(_LAYERS + 1) * ((bottom - top) / _LAYERS), np.arange(len(picture) + 1.0)
    above = np.array([np.interp(edges, rows, channel) for channel in running_totals(row_sums(picture).T)]).T
    sums = above[1:] - above[:-1]
    return np.asarray(sums[:, :3] / np.maximum(sums[:, 3:], 1e-6), np.float64)


def _portrait(picture: Image, centre: tuple[float, float], height: float) -> Image:
    scale = _PORTRAIT / max(1.5 * height, 0.8 * picture.shape[1])
    offsets = [(_PORTRAIT - 1) / 2 - (at - 0.5) * scale for at in centre]
    matrix = np.array([[scale, 0, offsets[0]], [0, scale, offsets[1]]])
    soft = cv2.GaussianBlur(picture, (0, 0), 0.6 / min(scale, 1))
    return np.asarray(cv2.warpAffine(soft, matrix, (_PORTRAIT, _PORTRAIT)), np.float32)
