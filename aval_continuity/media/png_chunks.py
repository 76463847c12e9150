"""What a PNG says before its pixels."""

import os
from pathlib import Path


def leading_chunks(path: str | Path) -> dict[bytes, bytes]:
    """The first bytes of each chunk that comes before the pixels, by its name."""
    chunks = {}
    with open(path, "rb") as file:  # noqa: PTH123 - paths cost more than reading a header
        file.seek(8)
        while len(header := file.read(8)) == 8 and header[4:] != b"IDAT":
            length = int.from_bytes(header[:4])
            chunks[header[4:]] = file.read(min(length, 16))
            file.seek(length - len(chunks[header[4:]]) + 4, os.SEEK_CUR)
    return chunks
