"""What AVAL's 1.x compiler demands of a project's JSON, beyond what we do."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from aval_continuity.project.aval_delivery import delivery_objections
from aval_continuity.project.limits import AVAL_FRAME_RATE, AVAL_RATE_DENOMINATOR
from aval_continuity.words import count

MOST = {"states": 32, "edges": 64, "units": 96, "sources": 32}
_MOST_ENCODED_UNITS = 128  # units times renditions
_MOST_PORTS = 16
_LONGEST_ID = 64
_LARGEST_ASPECT_TERM = 10_000
_LARGEST_NUMBER = 2**53 - 1
_LONGEST_PATH, _LONGEST_PREFIX = 4096, 128  # bytes
_LIKE_A_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def objections(data: dict[str, Any]) -> Iterator[str]:
    """Why `avl compile` would refuse a project that we accept, and whose rings are written out."""
    for key, most in MOST.items():
        yield from _over(f"{len(data[key])} {key}", len(data[key]), most)
    units, renditions = len(data["units"]), _renditions(data["encodings"])
    yield from _over(
        f"{units} units × {count(renditions, 'rendition')}", units * renditions, _MOST_ENCODED_UNITS
    )
    for edge in data["edges"]:
        yield from _over(
            f"the id {edge['id']} has {len(edge['id'])} characters", len(edge["id"]), _LONGEST_ID
        )
        wait = edge["start"]["maxWaitFrames"]
        yield from _over(f"edge {edge['id']} has maxWaitFrames {wait}", wait, _LARGEST_NUMBER)
    if max(data["canvas"]["pixelAspect"]) > _LARGEST_ASPECT_TERM:
        yield f"the terms of pixelAspect may be at most {_LARGEST_ASPECT_TERM}"
    rate = data["frameRate"]
    if (
        rate["numerator"] > AVAL_FRAME_RATE * rate["denominator"]
        or rate["denominator"] > AVAL_RATE_DENOMINATOR
    ):
        yield f"frameRate may be at most {AVAL_FRAME_RATE}, and its denominator {AVAL_RATE_DENOMINATOR}"

    uses = Counter(
        state[key] for state in data["states"] for key in ("bodyUnit", "initialUnit") if key in state
    )
    pivots = {edge["transition"]["unit"] for edge in data["edges"] if "transition" in edge}
    for unit in data["units"]:
        ports = len(unit.get("ports", ()))
        yield from _over(f"unit {unit['id']} has {ports} ports", ports, _MOST_PORTS)
        if uses[unit["id"]] != 1 and unit["id"] not in pivots:
            yield f"unit {unit['id']} is used {count(uses[unit['id']], 'time')}; AVAL needs exactly 1"
    for source in data["sources"]:
        if all(unit["source"] != source["id"] for unit in data["units"]):
            yield f"source {source['id']} is not used; remove it"
        yield from source_objections(source)
    events = {edge["trigger"].get("name") for edge in data["edges"] if "trigger" in edge}
    yield from delivery_objections(data, events)


def source_objections(source: dict[str, Any]) -> Iterator[str]:
    """To the names of its files."""
    yield from _place(source)
    if source["type"] == "png-sequence":
        yield from _sequence(source)


def _over(what: str, amount: int, most: int) -> Iterator[str]:
    if amount > most:
        yield f"{what}: {amount - most} over AVAL's limit of {most}"


def _renditions(encodings: Any) -> int:
    """Each encoding is compiled to a file of its own, so the one with most renditions counts."""
    listed = (
        [e.get("renditions") for e in encodings if isinstance(e, dict)] if isinstance(encodings, list) else []
    )
    return max((len(renditions) for renditions in listed if isinstance(renditions, list)), default=1)


def _place(source: dict[str, Any]) -> Iterator[str]:
    place = source.get("path") or source["directory"]
    if place == ".":
        yield (
            f"source {source['id']}: AVAL needs the frames in a folder below the project file. "
            "Move them, or write the copy one folder up"
        )
    if _LIKE_A_URL.match(place):
        yield f"source {source['id']}: AVAL takes {place!r} for a URL. Rename it without the colon"
    size = len(place.encode())
    yield from _over(f"the path of source {source['id']} has {size} bytes", size, _LONGEST_PATH)


def _sequence(source: dict[str, Any]) -> Iterator[str]:
    size = len(source["prefix"].encode())
    yield from _over(f"the prefix of source {source['id']} has {size} bytes", size, _LONGEST_PREFIX)
    if source["suffix"] != ".png" or not source["prefix"] or "%" in source["prefix"]:
        yield f"source {source['id']}: AVAL needs a prefix, without '%', and the suffix '.png'"
    if source["firstNumber"] + source["frameCount"] > 10 ** source["digits"]:
        yield f"source {source['id']}: its frame numbers do not fit in {count(source['digits'], 'digit')}"
