"""`pulse`: the picture stays put, but its compression noise or grain is renewed at once."""

from collections.abc import Iterator

from aval_continuity import remedies
from aval_continuity.project import Project, Seam
from aval_continuity.remedies.sentences import fix_for
from aval_continuity.results import Finding, Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause
from aval_continuity.verdict.codecs.codec_noise import Renewal
from aval_continuity.verdict.phrases import crossing, whereabouts

_VISIBLE = Threshold(2, "levels RMS over the blocks that are renewed", "visible")


def if_visible(seam: Seam, renewal: Renewal, project: Project) -> Iterator[Finding]:
    if renewal.within < _VISIBLE:
        return
    x, y, width, height = renewal.box
    across, down = project.width / renewal.size[0], project.height / renewal.size[1]
    left, top = round(x * across), round(y * down)
    region = Region(left, top, round((x + width) * across) - left, round((y + height) * down) - top)
    levels = round(renewal.levels, 1)
    message = (
        f"The picture stays put {crossing(seam)}, but the noise in the {whereabouts(region)} is renewed all "
        f"at once: a change of {levels:g} levels RMS, against {renewal.beside:.1f} beside it."
    )
    remedy = remedies.Reencode(unit=seam.entry.unit.id, levels=levels)
    yield CAUSE.finding(
        message, fix_for(remedy, project), remedy.unit, Size(levels, "levels"), region, remedy
    )


CAUSE = Cause("pulse", "The picture stays put, but its noise is renewed.", harm=2)
