"""Slow, obvious twins of the kernels and of AVAL's rule, in float64."""

from itertools import pairwise

import numpy as np


def linear(rgba):
    """Linear-light premultiplied RGBA, from 0 to 1."""
    value = rgba / 255
    colour, alpha = value[..., :3], value[..., 3:]
    light = np.where(colour <= 0.04045, colour / 12.92, ((colour + 0.055) / 1.055) ** 2.4)
    return np.concatenate([light * alpha, alpha], axis=-1)


def difference(a, b):
    squares = (linear(a) - linear(b)) ** 2
    return np.sqrt(squares[..., :3].mean()), np.sqrt(squares[..., 3].mean()), np.array_equal(a, b)


def visible(rgba):
    return np.where(rgba[..., 3:] > 0, rgba, 0)


def reduce(rgba, cell):
    height, width = rgba.shape[:2]
    return linear(rgba).reshape(height // cell, cell, width // cell, cell, 4).mean(axis=(1, 3))


def window(unit, side, way):
    """Source frames from a seam's side outwards (`way` 1) or up to it (-1), in playing order."""
    step = way * (1 if side.direction == "forward" else -1)
    frames = [side.frame + step * offset for offset in range(5)]
    return [frame for frame in frames if unit.start <= frame < unit.end][::way]


def metrics(before, after):
    colour, alpha, identical = difference(before[-1], after[0])
    near = [difference(a, b) for run in (before, after) for a, b in pairwise(run)] or [(0, 0)]
    near_colour, near_alpha = max(d[0] for d in near), max(d[1] for d in near)
    return {
        "boundaryRms": colour,
        "alphaBoundaryRms": alpha,
        "neighborP95": near_colour,
        "alphaNeighborP95": near_alpha,
        "identicalBoundary": identical,
        "repeatedEndpointPause": bool(identical and max(near_colour, near_alpha) > 1 / 255),
    }


def busy_box(plane):
    rows, columns = np.nonzero(plane != plane[0, 0])
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if rows.size else (0, 0, 0, 0)


def cell_means(values, cell):
    rows, columns = (side // cell for side in values.shape[:2])
    return values[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell, -1).mean(axis=(1, 3))


def reduce_planes(luma, blue, red, cell, to_srgb):
    means = [cell_means(luma, cell), cell_means(blue, cell // 2), cell_means(red, cell // 2)]
    ones = np.ones_like(means[0])
    return np.dstack([(np.dstack([*means, ones]) @ to_srgb.T).clip(0, 1), ones])


def shaded(luma, blue, red, to_levels):
    ones = np.ones(luma.shape)
    return np.dstack([(np.dstack([luma, blue, red, ones]) @ to_levels.T).clip(0, 255), 255 * ones])


def ranked_change(images, steps, places):
    changes = np.abs(np.diff(images, axis=0)).max(axis=-1)[steps]
    return np.sort([*changes, *np.zeros((places, *images.shape[1:3]))], axis=0)[::-1][:places]


def colour_spread(image, luma_weights, lift):
    pixels = image[image[..., 3] > 0.02].astype(np.float64)
    colours, weights = (pixels[:, :3] / pixels[:, 3:]).clip(0, 1), pixels[:, 3] / pixels[:, 3].sum()
    away = np.abs(np.minimum(colours + lift, 1)[..., None] * 4.999 - np.arange(6))
    red, green, blue = np.moveaxis(np.cos(np.minimum(away, 1) * np.pi / 2) ** 2, 1, 0)
    luma = colours @ luma_weights
    return (
        np.einsum("n,nb,ng,nr->bgr", weights, blue, green, red).ravel(),
        np.sqrt((luma - luma @ weights) ** 2 @ weights),
        np.sqrt(((colours - luma[:, None]) ** 2).mean(axis=1) @ weights),
    )


def detail(image):
    def filtered(image, weights):
        padded = np.pad(image, [(len(weights) // 2,) * 2] * 2 + [(0, 0)], "reflect")
        windows = np.lib.stride_tricks.sliding_window_view(padded, (len(weights),) * 2, axis=(0, 1))
        return windows @ weights @ weights / weights.sum() ** 2

    once = filtered(image, np.exp(-(np.array([-1, 0, 1]) ** 2) / (2 * 0.8**2)))
    return np.linalg.norm(once - image), np.linalg.norm(filtered(once, np.ones(5)) - once)


def log_lumas(image, cover, luma_weights, cored):
    weights = (cover / cover.max()).astype(np.float64) ** 4
    if cored:
        wide = np.pad(weights, 1, "edge")
        core = np.min([weights, wide[:-2, 1:-1], wide[2:, 1:-1], wide[1:-1, :-2], wide[1:-1, 2:]], axis=0)
        weights = core + 0.1 * weights
    luma = (image[..., :3] @ luma_weights / np.maximum(image[..., 3], 1e-3)).clip(0, 1)
    places = 4 + (np.log(luma + 0.08) - np.log(0.08)) / 0.03
    histogram = weights[weights > 0.05] @ (1 - np.abs(places[weights > 0.05, None] - np.arange(96))).clip(0)
    return histogram / histogram.sum()


def edges(image):
    grey, alpha = image.astype(np.float64).mean(axis=2), image[1:-1, 1:-1, 3]
    middle, sides = grey[1:-1, 1:-1], [(grey[1:-1, :-2], grey[1:-1, 2:]), (grey[:-2, 1:-1], grey[2:, 1:-1])]
    slopes = sum(axis * (after - before) for axis, (before, after) in zip((1, 1j), sides, strict=True))
    sizes = np.abs(slopes)
    turns = [(sizes**2 * np.exp(1j * n * np.angle(slopes))).sum() for n in (2, 3, 4)]
    return [
        *(each.sum() for each in (sizes, sizes**2, alpha / (1 + (sizes / 0.006) ** 2), alpha * (1 - alpha))),
        *(np.square(before + after - 2 * middle).sum() for before, after in sides),
        *(part for turn in turns for part in (turn.real, turn.imag)),
    ]


def exposed(image, border, noise):
    edges = np.vstack([image[0], image[-1], image[:, 0], image[:, -1]])
    return np.moveaxis(image[..., :3] * (border + noise) / (edges[:, :3].mean(axis=0) + noise), -1, 0)


def matte(image, backdrop, border, noise, clear, shadow):
    colours = exposed(image, border, noise)
    share = ((np.abs(colours - backdrop).max(axis=0) - noise) / (clear - noise)).clip(0, 1)
    ratios = colours / (backdrop + 1e-3)
    is_shadow = (
        (ratios > shadow[0]).all(axis=0) & (ratios < 1).all(axis=0) & (np.ptp(ratios, axis=0) < shadow[1])
    )
    return np.where(is_shadow, share / 2, share)


def change_maps(images, steps, pooled, reach):
    def around(maps, reach, mode):
        padded = np.pad(maps, ((0, 0), (reach, reach), (reach, reach)), mode)
        return np.lib.stride_tricks.sliding_window_view(padded, (2 * reach + 1,) * 2, axis=(1, 2))

    changes = np.abs(np.roll(images, -1, axis=0) - images).max(axis=-1)[:steps]
    changes = around(changes, 1, "reflect").mean(axis=(3, 4)) if pooled else changes
    return changes, around(changes, reach, "constant").max(axis=(3, 4))


def surprises(changes, nearby, beside, guides, floor):
    history = np.sort([*nearby[guides], *np.zeros((3, *changes.shape[1:]))], axis=0)[::-1]
    y, x = np.indices(changes.shape[1:]) - np.divide(changes.shape[1:], 2)[:, None, None]
    found = []
    for own, around, (earlier, last, following, later) in zip(changes, nearby, beside, strict=True):
        before, after = nearby[[earlier, last]].max(axis=0), nearby[[following, later]].max(axis=0)
        other = np.where(around == history[0], history[1], history[0])
        mean = history.sum(axis=0) / max(guides.sum(), 1)
        usuals = other, history[2], mean, np.maximum(before, after), np.minimum(before, after)
        pairs = [(own, usual) for usual in usuals] + [(changes[last], after), (changes[following], before)]
        for change, usual in [*pairs, (np.minimum(changes[last], changes[following]), around)]:
            ratio, excess = change / (usual + floor), np.maximum(change - usual, 0)
            moments = [(excess**2 * weight).sum() for weight in (1, x, y, x * x + y * y)]
            found.append([ratio.max(), (ratio > 1.5).sum(), excess.sum(), *moments])
    return np.reshape(found, (len(changes), 8, 7))


def slope_products(frames, weights):
    before, a, b, after = np.array(frames, np.float64)
    middle, rows = (a + b) / 2, len(a)
    wide = np.pad(middle, ((1, 1), (1, 1), (0, 0)), "edge")
    across, down = (wide[1:-1, 2:] - wide[1:-1, :-2]) / 2, (wide[2:, 1:-1] - wide[:-2, 1:-1]) / 2
    y, x = (np.indices(weights.shape) + 0.5 - np.divide(weights.shape, 2)[:, None, None])[..., None] / rows
    colour, alpha = np.array([1, 1, 1, 0]), middle[..., 3:]
    movements = [
        across,
        down,
        x * across + y * down,
        x * down - y * across,
        x * across - y * down,
        x * down + y * across,
    ]
    grades = [middle * colour, middle * [1, 0, 0, 0], middle * [0, 0, 1, 0], alpha * colour]
    grades += [(middle - middle[..., :3].mean(axis=2, keepdims=True)) * colour]
    grades += [middle * (1 - middle / np.maximum(alpha, 0.02)) * colour]
    grades += [(middle[..., [1, 2, 0, 0]] - middle[..., [2, 0, 1, 0]]), middle]
    images = np.array([*movements, *grades, b - a, b - a - (a - before + after - b) / 2]) * weights[..., None]
    images[..., 3] *= (middle[..., 3] <= 0.999) | np.any(
        [across[..., 3], down[..., 3], (b - a)[..., 3]], axis=0
    )
    return np.einsum("irck,jrck->ij", images, images)


def fit_models(products, chosen, damping):
    slopes = chosen.shape[1]
    normal = products[:, None, :slopes, :slopes] * (chosen[:, :, None] * chosen[:, None])
    normal += np.eye(slopes) * (normal * (damping[0] - 1) + damping[1])
    return np.linalg.solve(normal, products[:, None, :slopes, slopes:] * chosen[..., None])


def count_sketch(image, corner, bins):
    y, x, channel = np.indices(image.shape)
    mixed = (((y + corner[1]) << 18) | ((x + corner[0]) << 2) | channel).astype(
        np.uint32
    ).ravel() + np.uint32(1)
    for factor in 0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D:
        mixed *= np.uint32(factor)
        mixed ^= mixed >> np.uint32(15)
    return np.bincount((mixed >> 1) % bins, np.where(mixed & 1, image.ravel(), -image.ravel()), bins)


def step_energy(planes, grain):
    cells = np.zeros(planes.shape[1:])
    across, down = ((np.abs(np.diff(planes, axis=a)) - grain).clip(0) ** 2 / 2 for a in (2, 1))
    for side in slice(1, None), slice(-1):
        cells[:, side] += across.sum(axis=0)
        cells[side] += down.sum(axis=0)
    y, x = np.indices(cells.shape)
    return cells.sum(), (cells * x).sum(), (cells * y).sum()


def likeliest_moves(forms, prior, costs, power):
    a, b, c = forms[0][..., None, None], forms[1][..., None], forms[2][:, None, :, None]
    moves = np.abs(b / a).max(axis=(0, 2)) * np.linspace(-1, 1, 161)  # (groups, moves)
    roughness = (a * moves[:, None] ** 2 - 2 * b * moves[:, None] + c).clip(0) + prior[:, None]
    surprise = -np.logaddexp.reduce(-costs[:, None, None] - power * np.log(roughness).sum(axis=2))
    return moves[range(len(moves)), surprise.argmin(axis=1)], surprise[:, 80] - surprise.min(axis=1)


def novelties(ranges, others):
    def outside(shown, held):
        return np.maximum(np.maximum(shown[0] - held[2], held[1] - shown[0]).max(axis=0), 0)

    found = []
    for own, around in zip(ranges.astype(int), ranges[others].astype(int), strict=True):
        for maps in [outside(own, other) for other in around], [outside(other, own) for other in around]:
            least = (np.array(maps)[sides].min(axis=0) for sides in ([0, 1], [1, 2], [0, 3], [0, 1, 2, 3]))
            found += [(each.max(), np.square(each).sum()) for each in least]
    return np.reshape(found, (len(ranges), 2, 4, 2))


def swatches(levels, corners):
    """`levels` is luma, less mid grey, times alpha."""
    found = []
    for x, y in corners:
        swatch = levels[y : y + 32, x : x + 32]
        across, down = np.diff(swatch, 2, axis=1)[1:-1], np.diff(swatch, 2, axis=0)[:, 1:-1]
        blocks = cell_means(swatch[1:-1, 1:-1], 6)
        sizes = [*np.sqrt(np.square([across, down]).mean(axis=(1, 2))), np.abs([across, down]).mean()]
        found.append([*sizes, blocks.mean(), blocks.std()])
    return np.array(found)
