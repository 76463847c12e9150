"""Work out how a folder's frames are really numbered, when a sequence's first is not there."""

import re
from collections.abc import Set

from msgspec import structs

from aval_continuity.project.schema import PngSource
from aval_continuity.words import listing


def numbering_hint(source: PngSource, names: Set[str]) -> str | None:
    """A sentence with the `digits` and `firstNumber` under which every frame is among `names`, if any."""
    pattern = re.compile(f"{re.escape(source.prefix)}([0-9]+){re.escape(source.suffix)}")
    numbers = [found[1] for found in map(pattern.fullmatch, names) if found]
    if not numbers:
        return None
    digits, first = min(map(len, numbers)), min(map(int, numbers))
    for changes in ({"digits": digits}, {"first_number": first}, {"digits": digits, "first_number": first}):
        tried = structs.replace(source, **changes)
        if all(tried.file_name(frame) in names for frame in range(source.frame_count)):
            settings = [f"{key.replace('_n', 'N')} to {value}" for key, value in changes.items()]
            return f"The folder has {tried.file_name(0)}: set {listing(settings)} in source {source.id!r}."
    return None
