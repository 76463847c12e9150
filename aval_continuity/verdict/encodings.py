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
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.causes import jump, pulse
from aval_continuity.words import listing

# An encoder neither moves nor reorders pictures. If only an encoding has one of these, noise has tipped
# something that the source has too over a threshold.
_NEVER_THE_ENCODERS: tuple[Code, ...] = ("offset", "scale", "order", "phase", "skip", "reversal")


class Encoded(NamedTuple):
    encoding: Encoding
    seam: SeamResult


def in_bundle(encoded: Sequence[Encoded]) -> SeamResult:
    """With no source. The seam's own figures are those of the encoding that shows it worst."""
    worst = min((seam for _, seam in encoded), key=_gravity)
    findings = tuple(_gathered(encoded, encoded, is_encoders=False))
    return structs.replace(
        worst, findings=findings, encodings=_listed(encoded), fingerprint=_fingerprint(encoded)
    )


def against_source(source: SeamResult, encoded: Sequence[Encoded]) -> SeamResult:
    """The source's result, fingerprint and all, with what encoding has added."""
    known = {finding.code for finding in source.findings}
    has_cause = bool(known - {jump.CAUSE.code})

    def is_added(finding: Finding) -> bool:
        if finding.code in known or finding.code in _NEVER_THE_ENCODERS:
            return False
        # Through noise, the source's own fault may go by another name.
        return finding.code == pulse.CAUSE.code or not has_cause

    added = [Encoded(e, structs.replace(s, findings=tuple(filter(is_added, s.findings)))) for e, s in encoded]
    new = tuple(_gathered(added, encoded, is_encoders=True))
    findings = tuple(sorted(source.findings + new, key=lambda finding: finding.code == jump.CAUSE.code))
    listed = _listed(encoded if source.findings else added)
    return structs.replace(
        source, findings=findings, status="review" if new else source.status, encodings=listed
    )


def _gravity(seam: SeamResult) -> tuple[int, float]:
    return WORST_FIRST.index(seam.status), -max(
        aval_rule.ratios(seam.aval.metrics)
    ) if seam.aval.metrics else 0


def _gathered(
    showing: Sequence[Encoded], everyone: Sequence[Encoded], *, is_encoders: bool
) -> Iterator[Finding]:
    """One finding for each code, in the words of one encoding, and `jump` last."""
    cases: dict[Code, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for encoding, seam in showing:
        for finding in seam.findings:
            cases[finding.code][encoding.name].append(finding)
    for code in sorted(cases, key=lambda code: code == jump.CAUSE.code):
        having = [encoding for encoding, _ in everyone if encoding.name in cases[code]]
        spared = [encoding.name for encoding, _ in everyone if encoding.name not in cases[code]]
        where = f" It shows in {listing(list(cases[code]))}"
        where += f", and not in {listing(spared, 'or')}." if spared else "."
        told = list(cases[code].values())
        for finding in max(told, key=_size) if code in (pulse.CAUSE.code, jump.CAUSE.code) else told[0]:
            finding = structs.replace(finding, message=finding.message + where, encodings=tuple(cases[code]))
            if isinstance(finding.remedy, Reencode):
                yield structs.replace(finding, fix=fix_for_encodings(having, certain=is_encoders))
            elif is_encoders:
                message = f"{finding.message} The source does not have it."
                yield structs.replace(finding, message=message, fix=fix_for_encodings(having), remedy=None)
            elif code == jump.CAUSE.code and pulse.CAUSE.code in cases:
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
        )
        for encoding, seam in encoded
    )


def _fingerprint(encoded: Sequence[Encoded]) -> str:
    """Of the two units' bytes in every encoding, so it is the same under any decoder."""
    digest = xxhash.xxh3_128()
    for encoding, seam in encoded:
        layout = encoding.rendition.alpha_layout
        digest.update(f"{encoding.name} {tuple(layout.color_rect)} {tuple(layout.alpha_rect or ())}".encode())
        for side in (seam.from_, seam.to):
            digest.update(f" {encoding.tracks[side.unit].sha256} {side.frame} {side.direction}".encode())
    return digest.hexdigest()
