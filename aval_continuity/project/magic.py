"""What a file is, by its first bytes, for when its name says something else."""

import re

LFS_SIGNATURE = b"version https://git-lfs"
LFS_ADVICE = "this is a Git LFS pointer, not the file itself. Run `git lfs pull`."
AVL_SIGNATURE = b"AVLF\r\n\x1a\n"
MOVIE = "a QuickTime or MP4 video"

_MEDIA = {
    MOVIE: rb"\0...(ftyp|moov|wide)",
    "a WebM or Matroska video": rb"\x1a\x45\xdf\xa3",
    "an AVI video": rb"RIFF....AVI ",
    "an Ogg video": rb"OggS",
    "a GIF": rb"GIF8[79]a",
    "a PNG": rb"\x89PNG",
    "a JPEG": rb"\xff\xd8\xff",
    "a WebP image": rb"RIFF....WEBP",
}


def media_kind(start: bytes) -> str | None:
    """Such as `a GIF`. None for anything that is not a well-known video or image."""
    return next((kind for kind, pattern in _MEDIA.items() if re.match(pattern, start, re.DOTALL)), None)
