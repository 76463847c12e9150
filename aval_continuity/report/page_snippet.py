"""The markup that puts a compiled project on a web page."""

from markupsafe import Markup

# AVAL's element takes no focus of its own. Inside a button, it answers the keyboard as it does the pointer.
_IN_A_BUTTON = Markup("""\
<button id="motion" type="button" aria-label="{label}">
  <aval-player interaction-for="motion" width="{width}" height="{height}" aria-hidden="true">
    <source src="dist/h264.avl" data-codec="h264">
  </aval-player>
</button>
""")
_ALONE = Markup("""\
<aval-player width="{width}" height="{height}" role="img" aria-label="{label}">
  <source src="dist/h264.avl" data-codec="h264">
</aval-player>
""")
_SCRIPT = Markup('<script type="module">import "@pixel-point/aval-element/auto";</script>')


def page_snippet(label: str, size: tuple[int, int], *, answers: bool) -> list[str]:
    """For a page beside the project file, and a project that `answers` the user or does not."""
    element = (_IN_A_BUTTON if answers else _ALONE).format(label=label, width=size[0], height=size[1])
    return str(element + _SCRIPT).split("\n")
