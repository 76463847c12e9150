"""Pages that stand alone: their style and scripts are inside them, and they may load nothing."""

import base64
import hashlib
import json
import re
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
_IMPORT = re.compile(r'(?<=from ")\./([\w-]+\.js)(?=";$)', re.MULTILINE)


def render_html(
    template: str, styles: tuple[str, ...], script: str, is_served: bool = False, **values: Any
) -> str:
    """`script` is the module that starts the page. One that `is_served` may talk to its server."""
    style = "\n".join(map(_read, styles))
    values |= {
        "style": Markup(style),
        "script": script,
        "modules": _import_map(script),
        "version": __version__,
    }
    page = _ENVIRONMENT.get_template(template)
    # Imports inherit a nonce, and not a hash. No text in the page can know one that is the page's own digest.
    nonce = _digest(page.render(values, policy="", nonce=""))
    policy = f"default-src 'none'; base-uri 'none'; style-src 'sha256-{_digest(style)}'"
    policy += f"; script-src 'nonce-{nonce}'"
    policy += "; img-src data: 'self'; connect-src 'self'" if is_served else "; img-src data:"
    policy += "; media-src data:" * ("<video" in _read(template))
    return page.render(values, policy=policy, nonce=nonce)


@cache
def _import_map(script: str) -> Markup:
    """Every module that the page needs, as a data URL. Those have no folder, so each is imported by name."""
    wanted, urls = ["theme.js", script], {}
    for name in wanted:
        if name not in urls:
            wanted += _IMPORT.findall(text := _read(name))
            linked = _IMPORT.sub(r"\1", text) + f"//# sourceURL={name}"
            urls[name] = f"data:text/javascript;base64,{base64.b64encode(linked.encode()).decode()}"
    return Markup(json.dumps({"imports": urls}))


@cache
def _read(name: str) -> str:
    return (resources.files("aval_continuity.report") / "page" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode(errors="replace")).digest()).decode()
