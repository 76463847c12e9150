"""Give a signature to each seam that may need approval."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from aval_continuity.measure.measurements import Measurements
from aval_continuity.measure.seam_signatures import Signer
from aval_continuity.project import Seam
from aval_continuity.results import SeamResult
from aval_continuity.results.resemblance import visible_change
from aval_continuity.results.signature import Signature


def signatures_of(seams: Iterable[Seam], measured: Measurements) -> dict[str, Signature]:
    signer = Signer(measured.sketch, (measured.width, measured.height))
    return {seam.id: signer.of_seam(seam) for seam in seams}


def signed(results: Sequence[SeamResult], seams: Iterable[Seam], source: Measurements) -> list[SeamResult]:
    wanted = {result.id for result in results if result.status != "pass"}
    found = signatures_of((seam for seam in seams if seam.id in wanted), source)
    return [structs.replace(r, signature=found[r.id].as_text()) if r.id in found else r for r in results]


def signed_in_bundle(result: SeamResult, encodings: Sequence[Mapping[str, Signature]]) -> SeamResult:
    """The first encoding that looks like all the others stands for them. If none does, only the bytes can."""
    found = [signatures[result.id] for signatures in encodings if result.id in signatures]
    if result.status == "pass" or len(found) < len(encodings):
        return result
    for signature in found:
        if not any(visible_change(signature, other) for other in found if other is not signature):
            crf = {encoding.name: encoding.crf for encoding in result.encodings}
            return structs.replace(result, signature=structs.replace(signature, crf=crf).as_text())
    return result
