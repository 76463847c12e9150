"""The parts of a new project file, complete enough for `avl compile`, and its text."""

import json
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import msgspec

from aval_continuity.project.schema import Source

Json = dict[str, Any]

DEFAULT_RATE = Fraction(24)  # for frames that come with none
LEAST_FRAMES = 2  # of a unit: AVAL refuses the H.264 that it makes of one
RUNWAY = 6  # frames; the least that AVAL allows


def project_text(document: Json) -> bytes:
    """A line for each key, and for each source, unit, state, edge and ring."""

    def written(value: Any) -> str:
        if not isinstance(value, list) or not value:
            return json.dumps(value)
        return "[\n" + ",\n".join(f"    {json.dumps(entry)}" for entry in value) + "\n  ]"

    lines = ",\n".join(f"  {json.dumps(key)}: {written(value)}" for key, value in document.items())
    return f"{{\n{lines}\n}}\n".encode()


def default_encodings(width: int, height: int) -> list[Json]:
    rendition = {"id": "full", "width": width, "height": height, "crf": 20}
    return [{"codec": "h264", "preset": "slow", "renditions": [rendition]}]


def loop_unit(name: str, source: str, span: tuple[int, int]) -> Json:
    """With a portal on its last frame."""
    start, end = span
    return {
        "id": name,
        "kind": "body",
        "playback": "loop",
        "source": source,
        "range": [start, end],
        "ports": [{"id": "default", "entryFrame": 0, "portalFrames": [end - start - 1]}],
    }


def finite_unit(name: str, source: str, span: tuple[int, int]) -> Json:
    return loop_unit(name, source, span) | {"playback": "finite"}


def new_edge(source: str, target: str, event: str | None, start: Json) -> Json:
    """With no `event`, it is taken when its source's body has played."""
    return {
        "id": f"{source}.{target}",
        "from": source,
        "to": target,
        "trigger": {"type": "event", "name": event} if event else {"type": "completion"},
        "start": start,
        "continuity": "exact-authored",
    }


def finishing_edge(source: str, target: str, event: str | None, length: int) -> Json:
    """It leaves from the last frame of a body of that `length`."""
    start = {"type": "finish", "targetPort": "default", "maxWaitFrames": length - 1}
    return new_edge(source, target, event, start)


def hard_cut(source: str, target: str, event: str | None) -> Json:
    edge = new_edge(source, target, event, {"type": "cut", "targetPort": "default", "maxWaitFrames": 1})
    return edge | {"continuity": "cut", "targetRunwayFrames": RUNWAY}


def new_document(
    size: tuple[int, int],
    rate: Fraction,
    sources: Sequence[Source],
    units: Sequence[Json],
    bodies: Mapping[str, str],
) -> Json:
    """`bodies` has each state's unit. The first state is the initial one."""
    return {
        "projectVersion": "1.0",
        "alpha": "auto",
        "canvas": {
            "width": size[0],
            "height": size[1],
            "fit": "contain",
            "pixelAspect": [1, 1],
            "colorSpace": "srgb",
        },
        "frameRate": {"numerator": rate.numerator, "denominator": rate.denominator},
        "sources": [msgspec.to_builtins(source) for source in sources],
        "encodings": default_encodings(*size),
        "units": list(units),
        "initialState": next(iter(bodies)),
        "states": [{"id": state, "bodyUnit": unit} for state, unit in bodies.items()],
        "edges": [],
        "bindings": [],
    }


def loops_document(
    size: tuple[int, int], rate: Fraction, source: Source, ranges: Mapping[str, tuple[int, int]]
) -> Json:
    """A looping state for each range of one source, under its name."""
    units = [loop_unit(name, source.id, span) for name, span in ranges.items()]
    return new_document(size, rate, [source], units, {name: name for name in ranges})
