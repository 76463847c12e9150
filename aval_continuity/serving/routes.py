"""All that the server offers: the page, its state, its frames, and a way to save a decision."""

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from aval_continuity.errors import ContinuityError
from aval_continuity.report import formats
from aval_continuity.report.page_standing import standing_of
from aval_continuity.results.approvals.standing import apply_approvals
from aval_continuity.results.approvals.storage import load_approvals
from aval_continuity.results.baseline.storage import Earlier
from aval_continuity.serving.decisions import Decision, record
from aval_continuity.serving.frames import FullFrames
from aval_continuity.serving.latest import Check, LatestCheck
from aval_continuity.words import printable

_MOST_BYTES = 1 << 20  # of a decision
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class _FrameQuery(msgspec.Struct):
    revision: int
    version: str
    unit: str
    frame: int


class Review:
    """The approvals file is read for every answer, since another tab or `approve` may have written it."""

    def __init__(self, latest: LatestCheck, earlier: Earlier | None) -> None:
        self._latest, self._earlier, self._frames = latest, earlier, FullFrames(latest)

    def app(self, token: str) -> Starlette:
        routes = [
            Route(f"/{token}/", self._page),
            Route(f"/{token}/state", self._state),
            Route(f"/{token}/frame", self._frame),
            Route(f"/{token}/approvals", self._decide, methods=["POST"]),
        ]
        refusals = {ContinuityError: _refused, msgspec.DecodeError: _refused}
        return Starlette(routes=routes, exception_handlers=refusals)

    def checked(self, check: Check) -> formats.Checked:
        report = apply_approvals(check.project, check.found.report, load_approvals(check.project))
        return formats.Checked(check.project, report, check.found.thumbnails).against(self._earlier)

    def _page(self, _request: Request) -> Response:
        check = self._latest.check
        return Response(
            formats.page_of(self.checked(check), None, check.revision), 200, _HEADERS, "text/html"
        )

    def _state(self, _request: Request, refusal: str | None = None) -> Response:
        latest, standing = self._latest, None
        check, error = latest.check, latest.error
        try:
            standing = standing_of(self.checked(check).report)
        except ContinuityError as damage:
            error = str(damage)
        state = {
            "revision": check.revision,
            "checking": latest.is_checking,
            "error": error
            and "\n".join(map(printable, f"The project cannot be checked. {error}".splitlines())),
            "refusal": refusal and printable(refusal),
            "standing": standing,
        }
        return Response(msgspec.json.encode(state), 409 if refusal else 200, _HEADERS, "application/json")

    def _frame(self, request: Request) -> Response:
        query = msgspec.convert(dict(request.query_params), _FrameQuery, strict=False)
        return Response(self._frames.png(*msgspec.structs.astuple(query)), 200, _HEADERS, "image/png")

    async def _decide(self, request: Request) -> Response:
        body = b""
        async for part in request.stream():
            if len(body := body + part) > _MOST_BYTES:
                return Response("That is too long for a decision.", 413, _HEADERS, "text/plain")
        decision, refusal = msgspec.json.decode(body, type=Decision), None
        try:
            await run_in_threadpool(record, decision, self._latest)
        except ContinuityError as error:
            refusal = str(error)
        return await run_in_threadpool(self._state, request, refusal)


def _refused(_request: Request, error: Exception) -> Response:
    status = 409 if isinstance(error, ContinuityError) else 400
    return Response(printable(str(error)), status, _HEADERS, "text/plain")
