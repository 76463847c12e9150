"""The binary frame of an `.avl` file: its header, and the index of its chunks."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from aval_continuity.errors import ProjectError
from aval_continuity.project import limits
from aval_continuity.project.document import refuse
from aval_continuity.project.magic import AVL_SIGNATURE, LFS_ADVICE, LFS_SIGNATURE, media_kind

_VERSION = 1, 1
_HEADER = struct.Struct("<8sHHII4xQQQQQ")
_INDEX = struct.Struct("<4sH2xI4x")
_RECORD = struct.Struct("<QIIQQI12x")


class Chunk(NamedTuple):
    """One packet for the decoder. It shows `frames` frames of its unit, the first at `time`."""

    offset: int
    length: int
    frames: int
    time: int
    duration: int
    flags: int

    @property
    def is_key(self) -> bool:
        return bool(self.flags & 1)

    @property
    def times(self) -> Iterator[int]:
        return (self.time + frame * self.duration for frame in range(self.frames))


def damaged(file: Path, cause: str) -> ProjectError:
    return refuse(file, f"{cause}. The file is damaged: copy or compile it again.")


@contextmanager
def opened(file: Path) -> Iterator[BufferedReader]:
    try:
        if not file.is_file():
            raise refuse(file, "no such file. Give an .avl file, or the folder that avl compile wrote.")
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise refuse(file, f"cannot read it: {error.strerror}") from error


def read_container(file: Path) -> tuple[bytes, list[Chunk]]:
    """The manifest and the index. Nothing is read on the word of a size that has not been checked."""
    with opened(file) as stream:
        size, header = os.fstat(stream.fileno()).st_size, stream.read(_HEADER.size)
        manifest_at, manifest_length, index_at, index_length = _places(file, header, size)
        stream.seek(manifest_at)
        manifest = stream.read(manifest_length)
        stream.seek(index_at)
        magic, record_size, records = _INDEX.unpack(stream.read(_INDEX.size))
        if (magic, record_size) != (b"AVLI", _RECORD.size):
            raise damaged(file, "its index is not where the header says")
        if records > limits.CHUNKS:
            raise refuse(file, f"its index claims {records} chunks; the limit is {limits.CHUNKS}")
        if index_length != _INDEX.size + records * _RECORD.size:
            raise damaged(file, f"its index claims {records} chunks, but is {index_length} bytes long")
        chunks = list(map(Chunk._make, _RECORD.iter_unpack(stream.read(records * _RECORD.size))))
    _check_ranges(file, chunks, index_at + index_length, size)
    return manifest, chunks


def _places(file: Path, header: bytes, size: int) -> tuple[int, int, int, int]:
    """The offset and length of the manifest, and then of the index."""
    if header.startswith(LFS_SIGNATURE):
        raise refuse(file, LFS_ADVICE)
    if not header.startswith(AVL_SIGNATURE):
        really = (
            f" but {kind}" if (kind := media_kind(header)) else ": it does not start with AVAL's signature"
        )
        raise refuse(file, f"not an .avl file{really}. Give one that avl compile wrote.")
    if len(header) < _HEADER.size:
        raise damaged(file, "it ends inside its header")
    _, major, minor, header_length, features, length, *places = _HEADER.unpack(header)
    manifest_at, manifest_length, index_at, index_length = places
    if (major, minor) != _VERSION:
        raise refuse(file, f"its format is version {major}.{minor}, and only 1.1 can be read")
    if features:
        raise refuse(file, f"it requires features ({features:#x}) that version 1.1 does not have")
    if header_length != _HEADER.size:
        raise damaged(file, f"its header claims {header_length} bytes, not {_HEADER.size}")
    if length != size:
        raise damaged(file, f"it has {size} bytes, but its header says {length}")
    if manifest_length > limits.MANIFEST_BYTES:
        raise refuse(
            file, f"its manifest claims {manifest_length} bytes; the limit is {limits.MANIFEST_BYTES}"
        )
    if manifest_at != _HEADER.size or manifest_at + manifest_length > index_at:
        raise damaged(file, "its manifest does not lie between its header and its index")
    if index_length < _INDEX.size or index_at + index_length > size:
        raise damaged(file, "its index does not fit in the file")
    return manifest_at, manifest_length, index_at, index_length


def _check_ranges(file: Path, chunks: list[Chunk], start: int, size: int) -> None:
    """No byte is in two chunks, and a frame takes a byte: so a small file cannot ask for much work."""
    for number, chunk in enumerate(chunks):
        if chunk.offset < start:
            raise damaged(file, f"chunk {number} overlaps what comes before it")
        if (start := chunk.offset + chunk.length) > size:
            raise damaged(file, f"chunk {number} runs past the end of the file")
        if chunk.length < max(chunk.frames, 1):
            raise damaged(file, f"chunk {number} claims {chunk.frames} frames in {chunk.length} bytes")
