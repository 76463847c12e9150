"""Pages that stand alone: their style and script are inside them, and they may load nothing."""

import base64
import hashlib
from functools import cache
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from aval_continuity.version import __version__

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("aval_continuity.report", "page"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render_html(template: str, styles: tuple[str, ...], scripts: tuple[str, ...], **values: Any) -> str:
    (style, style_hash), (script, script_hash) = _bundle(styles), _bundle(scripts)
    theme, theme_hash = _bundle(("stored.js", "theme.js"))  # runs first, so no other theme flashes
    policy = f"default-src 'none'; img-src data:; style-src '{style_hash}'"
    policy += f"; script-src '{theme_hash}' '{script_hash}'"
    page = _ENVIRONMENT.get_template(template)
    return page.render(style=style, script=script, theme=theme, policy=policy, version=__version__, **values)


@cache
def _bundle(names: tuple[str, ...]) -> tuple[Markup, str]:
    """Our own files joined, and the hash by which the page's policy allows them and nothing else."""
    folder = resources.files("aval_continuity.report") / "page"
    text = "\n".join((folder / name).read_text("utf-8") for name in names)
    return Markup(text), "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
