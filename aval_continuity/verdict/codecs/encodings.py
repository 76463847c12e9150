"""From what each encoding shows at a seam, to one verdict on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import xxhash
from msgspec import structs

from aval_continuity.project.compiled.bundle import Encoding
from aval_continuity.remedies import Reencode
from aval_continuity.remedies.sentences import MAY_BE_THE_ENCODER, fix_for_encodings
from aval_continuity.results import WORST_FIRST, Code, EncodingResult, Finding, SeamResult
from aval_continuity.results.growth import causes_among, disturbance_growth
from aval_continuity.verdict import aval_rule
from aval_continuity.words import listing

_JUMP, _PULSE = "jump", "pulse"
# An encoder can do more of these than the source has. It cannot move or reorder pictures any further.
_OF_NOISE: tuple[Code, ...] = (_JUMP, _PULSE, "mismatch", "glitch", "pop", "colour")


class Encoded(NamedTuple):
    """`loss` is how far the seam's frames are from the source's, where that was measured."""

    encoding: Encoding
    seam: SeamResult
    loss: float | None = None


def in_bundle(encoded: Sequence[Encoded]) -> SeamResult:
    """With no source. The seam's own figures are those of the encoding that shows it worst."""
    worst = min((seam for _, seam, _ in encoded), key=_gravity)
    findings = tuple(_gathered(encoded, encoded, is_encoders=False))
    return structs.replace(
        worst, findings=findings, encodings=_listed(encoded), fingerprint=_fingerprint(encoded)
    )


def against_source(source: SeamResult, encoded: Sequence[Encoded]) -> SeamResult:
    """The source's result, fingerprint and all, with what encoding has added."""
    added = [
        one._replace(seam=structs.replace(one.seam, findings=_added(source, one.seam))) for one in encoded
    ]
    new = tuple(_gathered(added, encoded, is_encoders=True))
    findings = tuple(sorted(source.findings + new, key=lambda finding: finding.code == _JUMP))
    return structs.replace(
        source, findings=findings, status="review" if new else source.status, encodings=_listed(encoded)
    )


def _added(source: SeamResult, encoded: SeamResult) -> tuple[Finding, ...]:
    """All of an encoding's findings but those that are the source's own, and no larger."""
    known = {finding.code for finding in source.findings}
    has_grown = disturbance_growth(source.disturbance, encoded.disturbance) is not None
    # Through noise, a fault of the source may go by another name, or tip AVAL's rule.
    unnamed = causes_among(known) - {finding.code for finding in encoded.findings}
    added = []
    for finding in encoded.findings:
        if finding.code in known:
            is_own = not (has_grown and finding.code in _OF_NOISE)
        elif finding.code == _JUMP:
            is_own = bool(causes_among(known)) and not has_grown
        elif is_own := bool(unnamed) and not has_grown and finding.code != _PULSE:
            unnamed.pop()
        if not is_own:
            added.append(finding)
    return tuple(added)


def _gravity(seam: SeamResult) -> tuple[int, float]:
    return WORST_FIRST.index(seam.status), -max(
        aval_rule.ratios(seam.aval.metrics)
    ) if seam.aval.metrics else 0


def _gathered(
    showing: Sequence[Encoded], everyone: Sequence[Encoded], *, is_encoders: bool
) -> Iterator[Finding]:
    """One finding for each code, in the words of one encoding, and `jump` last."""
    cases: dict[Code, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for encoding, seam, _ in showing:
        for finding in seam.findings:
            cases[finding.code][encoding.name].append(finding)
    for code in sorted(cases, key=lambda code: code == _JUMP):
        having = [encoding for encoding, *_ in everyone if encoding.name in cases[code]]
        spared = [encoding.name for encoding, *_ in everyone if encoding.name not in cases[code]]
        where = f" It shows in {listing(list(cases[code]))}"
        where += f", and not in {listing(spared, 'or')}." if spared else "."
        told = list(cases[code].values())
        for finding in max(told, key=_size) if code in (_PULSE, _JUMP) else told[0]:
            finding = structs.replace(finding, message=finding.message + where, encodings=tuple(cases[code]))
            if isinstance(finding.remedy, Reencode):
                yield structs.replace(finding, fix=fix_for_encodings(having, certain=is_encoders))
            elif is_encoders:
                message = f"{finding.message} The source does not have it, or has less of it."
                yield structs.replace(finding, message=message, fix=fix_for_encodings(having), remedy=None)
            elif code == _JUMP and _PULSE in cases:
                yield structs.replace(finding, fix=fix_for_encodings(having, certain=False))
            else:
                yield structs.replace(finding, fix=finding.fix + MAY_BE_THE_ENCODER * bool(spared))


def _size(findings: Sequence[Finding]) -> float:
    return findings[0].size.value if findings[0].size else 0


def _listed(encoded: Sequence[Encoded]) -> tuple[EncodingResult, ...]:
    return tuple(
        EncodingResult(
            codec=encoding.codec,
            rendition=encoding.rendition.id,
            crf=encoding.crf,
            findings=tuple(dict.fromkeys(finding.code for finding in seam.findings)),
            sizes={finding.code: finding.size for finding in seam.findings if finding.size},
            metrics=seam.aval.metrics,
            disturbance=seam.disturbance,
            loss=loss,
        )
        for encoding, seam, loss in encoded
    )


def _fingerprint(encoded: Sequence[Encoded]) -> str:
    """Of the two units' bytes in every encoding, so it is the same under any decoder."""
    digest = xxhash.xxh3_128()
    for encoding, seam, _ in encoded:
        layout = encoding.rendition.alpha_layout
        digest.update(f"{encoding.name} {tuple(layout.color_rect)} {tuple(layout.alpha_rect or ())}".encode())
        for side in (seam.from_, seam.to):
            digest.update(f" {encoding.tracks[side.unit].sha256} {side.frame} {side.direction}".encode())
    return digest.hexdigest()
