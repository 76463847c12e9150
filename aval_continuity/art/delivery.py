"""From the files and folders that were delivered to loops."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from aval_continuity.art.atlas import PackedSheet
from aval_continuity.art.facing_names import named_rings
from aval_continuity.art.files import FORMS
from aval_continuity.art.loop import Loop, Name
from aval_continuity.art.options import Options
from aval_continuity.art.pieces import Piece, pieces_of
from aval_continuity.art.sheet import sheet_loops
from aval_continuity.errors import MediaError, UsageError
from aval_continuity.media.clips import open_clip
from aval_continuity.media.convert import Original, original_rgb
from aval_continuity.media.png import common_size, decode_png
from aval_continuity.media.still import read_header, read_image
from aval_continuity.project import limits
from aval_continuity.words import some


def read_loops(art: Sequence[Path], options: Options, notes: list[str]) -> list[Loop]:
    """What a user should know about how they were read is added to `notes`."""
    pieces = _without_strays(pieces_of(art, options, notes), options, notes)
    _check_number(len(pieces))
    # Sheets that are named for facings are one loop each, however many rows they have.
    sheets = [piece.name for piece in pieces if piece.form == "image"]
    whole = {sheets[at] for ring in named_rings(sheets) if ring.reading != "numbers" for at in ring.members}
    loops: list[Loop] = []
    for name, form, files, _ in pieces:
        if isinstance(form, PackedSheet):
            loops += form.loops(name, options, notes)
        elif form == "image":
            one_loop = name in whole or (options.facings is not None and len(options.facings) < 2)
            loops += sheet_loops(files[0], name, options, notes, whole=one_loop, sheets=len(sheets))
        else:
            loops.append(_clip(name, files[0]) if form == "clip" else _frames(name, files))
        _check_number(len(loops))
    if options.cell and loops and all(loop.size != options.cell for loop in loops):
        raise UsageError(f"--cell is for a sheet without JSON, and {loops[0].origin} is not one")
    if options.columns and not sheets:
        raise UsageError("--columns is for a sheet without JSON, and the art has none")
    if not loops and options.only:
        raise UsageError(f"--only: no loop has {some(options.only, 'or')} in its name")
    if not loops:
        raise UsageError(f"there is no art in {some(list(map(str, art)), 'or')}. Give {FORMS}.")
    return loops


def _check_number(loops: int) -> None:
    if loops > limits.STATES:
        raise UsageError(
            f"the art has {loops} loops or more, and the limit is {limits.STATES} states. "
            "Choose among them with --only."
        )


def _without_strays(pieces: list[Piece], options: Options, notes: list[str]) -> list[Piece]:
    """Beside other art, an image is more likely a thumbnail than a sheet, unless --cell says otherwise."""
    strays = [piece.files[0] for piece in pieces if piece.form == "image" and not piece.asked_for]
    if not strays or options.cell or all(piece.form == "image" for piece in pieces):
        return pieces
    notes.append(f"Left out, as in no numbered run of frames: {some(list(map(str, strays)))}.")
    return [piece for piece in pieces if piece.files[0] not in strays]


def _frames(name: Name, files: list[Path]) -> Loop:
    origin = f"{files[0]} to {files[-1].name}"
    if files[0].suffix.lower() == ".png":
        frames = partial(map, lambda file: original_rgb(decode_png(file)), files)
        return Loop(name, origin, "folder", common_size(files), frames, len(files), pngs=tuple(files))
    size = read_header(files[0]).size
    for file in files:
        if read_header(file).size != size:
            raise MediaError(
                file, f"its size is not that of {files[0].name}. Export every frame at one size."
            )
    return Loop(name, origin, "folder", size, partial(map, read_image, files), len(files))


def _clip(name: Name, path: Path) -> Loop:
    clip = open_clip(path)
    assert clip.rate

    def frames() -> Iterator[Original]:
        for picture in clip.pictures():
            assert picture.original
            yield picture.original()

    durations = tuple(hold / clip.rate for hold in clip.holds)
    return Loop(name, str(path), "clip", clip.size, frames, len(durations), durations, clip=clip)
