"""Listen on this machine alone, and follow the project's files meanwhile."""

import os
import secrets
import socket
import threading
from collections.abc import Callable

import uvicorn

from aval_continuity.errors import UsageError
from aval_continuity.serving.guard import LOOPBACK, Guard
from aval_continuity.serving.latest import LatestCheck
from aval_continuity.serving.routes import Review

_LAST_REQUESTS = 3  # seconds that they get, once it is told to stop


def listen(port: int) -> socket.socket:
    """On any free port, for 0."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise UsageError(f"cannot listen on port {port}: {reason}. Give another --port, or none.") from error


class Server:
    """Its `address` can be opened at once: a request waits until `run` is called."""

    def __init__(self, listener: socket.socket, latest: LatestCheck, review: Review) -> None:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{port}/{token}/"
        self._listener, self._latest = listener, latest
        settings = uvicorn.Config(
            Guard(review.app(token), token, port),
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=_LAST_REQUESTS,
        )
        self._server = uvicorn.Server(settings)

    def run(self, checked_again: Callable[[], None]) -> None:
        """Until Ctrl-C, or `stop`."""
        stop = threading.Event()
        threading.Thread(target=self._latest.follow, args=(stop, checked_again), daemon=True).start()
        try:
            self._server.run([self._listener])
        finally:
            stop.set()

    def stop(self) -> None:
        self._server.should_exit = True
