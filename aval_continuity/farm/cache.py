"""Results by the content that they came from. One file an entry, so runs can share it without locks."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
import xxhash

from aval_continuity.errors import OutputError
from aval_continuity.farm.digests import code_digest, library_versions
from aval_continuity.files import is_scratch, write_atomically

_ENTRY = re.compile(r"[0-9a-f]{32}\.result")
_CHECKSUM_BYTES = 16
_ABANDONED = 3600  # seconds after which a scratch file has no writer


def default_folder() -> Path:
    return platformdirs.user_cache_path("avl-continuity", appauthor=False)


class Cache:
    """Keeps at most `limit` bytes, dropping what was used longest ago. It deletes only its own files."""

    def __init__(self, folder: Path, limit: int, warn: Callable[[str], None]) -> None:
        self._folder, self._limit, self._warn = folder, limit, warn
        self._added = 0
        self._writable = True

    def get(self, content: str, pictures: bool) -> bytes | None:
        """None if the entry is missing or damaged."""
        path = self._path(content, pictures)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        payload = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != _checksum(path, payload):
            return None
        with suppress(OSError):
            os.utime(path)
        return payload

    def put(self, content: str, pictures: bool, payload: bytes) -> None:
        if not self._writable:
            return
        path = self._path(content, pictures)
        try:
            write_atomically(path, _checksum(path, payload) + payload)
        except OutputError as error:
            self._writable = False
            self._warn(f"note: results will not be cached: {error}")
        self._added += len(payload)
        if self._added > self._limit // 10:
            self.trim()

    def trim(self) -> None:
        self._added, entries = 0, []
        with suppress(OSError):
            for entry in os.scandir(self._folder):
                with suppress(OSError):  # another run may have removed it
                    status = entry.stat()
                    if _ENTRY.fullmatch(entry.name):
                        entries.append((status.st_mtime, status.st_size, entry.name))
                    elif is_scratch(entry.name) and status.st_mtime < time.time() - _ABANDONED:
                        Path(entry).unlink()
        room = self._limit
        for _, size, name in sorted(entries, reverse=True):
            if (room := room - size) < 0:
                with suppress(OSError):
                    (self._folder / name).unlink()

    def _path(self, content: str, pictures: bool) -> Path:
        key = f"{content} {pictures} {code_digest()} {library_versions()}"
        return self._folder / f"{xxhash.xxh3_128_hexdigest(key.encode())}.result"


def _checksum(path: Path, payload: bytes) -> bytes:
    """The name counts too, so that one entry's bytes are no good under another's."""
    digest = xxhash.xxh3_128(path.name.encode())
    digest.update(payload)
    return digest.digest()
