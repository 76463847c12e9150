"""Who may talk to the server: a browser on this machine that was given its address, from our own page."""

import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK = "127.0.0.1"


class Guard:
    """The token is the first part of every path. A cookie would be sent to every other port here too."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = self._objection(scope)
        await (PlainTextResponse(reason, 403) if reason else self._app)(scope, receive, send)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        if (host := headers.get("host", "").lower()) not in self._hosts:
            return "This server answers only to its own address."
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            return "Open the whole address that avl-continuity review printed. It is new each time."
        # A browser names the origin of whatever writes. Of a picture or a script, it says only whose it is.
        origin = headers.get("origin", f"http://{host}" if scope["method"] in ("GET", "HEAD") else None)
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if origin != f"http://{host}" or (is_foreign and headers.get("sec-fetch-dest") != "document"):
            return "This server answers only to its own page."
        return None
