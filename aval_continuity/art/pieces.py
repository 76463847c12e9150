"""Sort the delivered files into pieces of art: sheets, runs of frames, and clips."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from aval_continuity.art.atlas import PackedSheet
from aval_continuity.art.atlas_file import read_atlas
from aval_continuity.art.facing_names import named_rings
from aval_continuity.art.files import CLIP_SUFFIXES, absolute, art_files
from aval_continuity.art.loop import Name
from aval_continuity.art.options import Options
from aval_continuity.errors import MediaError
from aval_continuity.files import common_folder
from aval_continuity.media import still
from aval_continuity.media.numbering import Member, Numbered, sequences
from aval_continuity.project import limits

Form = Literal["image", "frames", "clip"]


class Piece(NamedTuple):
    """`asked_for` if it was named itself, and not merely found in a folder."""

    name: Name
    form: Form | PackedSheet
    files: list[Path]
    asked_for: bool


def pieces_of(art: Sequence[Path], options: Options, notes: list[str]) -> list[Piece]:
    """In the order of `art`, and within a folder in the natural order of names. Only headers are read."""
    files = art_files(art, notes)
    top = common_folder([absolute(path if path.is_dir() else path.parent) for path in art])

    def name_of(folder: Path) -> Name:
        return top.name, *absolute(folder).relative_to(top).parts

    pieces: list[Piece] = []
    packed: set[Path] = set()
    for file, asked_for in files.items():
        wanted = file.suffix.lower() == ".json" and (asked_for or not options.cell)
        if wanted and absolute(file) not in packed and (pack := _pack(file, files)):
            pieces.append(Piece((*name_of(file.parent), file.stem), pack, [file], asked_for))
            packed.update(map(absolute, pack.files))
    folders: dict[Path, dict[Path, bool]] = defaultdict(dict)
    for file, asked_for in files.items():
        if file.suffix.lower() != ".json" and absolute(file) not in packed:
            folders[file.parent][file] = asked_for
    for folder, inside in folders.items():
        name = name_of(folder)
        pieces += [
            Piece((*name, run.stem), form, run.items(folder, first.suffix), inside[first])
            for form, run in _sorted_out(list(inside), options)
            for first in [run.members[0].item]
            if options.wants((*name, run.stem)) or (form == "image" and options.columns)
        ]
    order = {file: position for position, file in enumerate(files)}
    return _best_named(sorted(pieces, key=lambda piece: order[piece.files[0]]))


def _best_named(pieces: list[Piece]) -> list[Piece]:
    """A loop that has a folder to itself may be known by that alone: `n/take3.mov`, `e/take7.mov`.

    Its own name is kept only if the facings are as easy to find with it.
    """
    neighbours = Counter((piece.name[:-1], piece.form) for piece in pieces)
    by_folder = [
        piece._replace(name=piece.name[:-1])
        if piece.form in ("frames", "clip")
        and len(piece.name) > 2
        and neighbours[piece.name[:-1], piece.form] == 1
        else piece
        for piece in pieces
    ]

    def facings_found(named: list[Piece]) -> int:
        rings = named_rings([piece.name for piece in named[: limits.UNITS]])
        return sum(len(ring.members) - 1 for ring in rings)

    return pieces if facings_found(pieces) >= max(facings_found(by_folder), 1) else by_folder


def _pack(file: Path, files: Mapping[Path, bool]) -> PackedSheet | None:
    """Other JSON is a stray file. So is broken JSON, unless it was asked for or has an image's name."""
    try:
        atlas = read_atlas(file)
    except MediaError:
        if files[file] or any(file.with_suffix(suffix) in files for suffix in still.SUFFIXES):
            raise
        return None
    if atlas is None and files[file]:
        raise MediaError(file, "it has no 'frames', so it is not JSON from Aseprite or TexturePacker.")
    return PackedSheet(file, atlas) if atlas else None


def _sorted_out(files: Sequence[Path], options: Options) -> Iterator[tuple[Form, Numbered[Path]]]:
    def singly(form: Form, paths: Sequence[Path]) -> Iterator[tuple[Form, Numbered[Path]]]:
        return ((form, Numbered(path.stem, [Member(None, path.name, path)])) for path in paths)

    by_suffix = defaultdict(list)
    for file in files:
        by_suffix[file.suffix.lower()].append(file)
    for suffix, paths in by_suffix.items():
        if suffix in CLIP_SUFFIXES:
            are_sheets = options.cell and suffix == ".gif" and not still.read_header(paths[0]).animated
            yield from singly("image" if are_sheets else "clip", paths)
            continue
        for run in sequences((path.stem, path) for path in paths):
            own = [member.item for member in run.members]
            if suffix in (".png", ".webp") and any(still.read_header(path).animated for path in own):
                yield from singly("clip", own)
            elif len(own) > 1 and options.cell in (None, still.read_header(own[0]).size):
                yield "frames", run
            else:
                yield from singly("image", own)
