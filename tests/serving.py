"""`review`'s server, in a thread of the test."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from aval_continuity.serving.latest import LatestCheck
from aval_continuity.serving.routes import Review
from aval_continuity.serving.server import Server, listen


@contextmanager
def serving(project):
    """Yields its address."""
    with listen(0) as listener, closing(LatestCheck(project, None, 1, None)) as latest:
        server = Server(listener, latest, Review(latest, None))
        (thread := threading.Thread(target=server.run, args=(lambda: None,))).start()
        try:
            yield server.address
        finally:
            server.stop()
            thread.join()


def ask(address, body=None, **headers):
    """The status and the body. A `body` is posted as the page would post it, but for `headers`."""
    url = urlsplit(address)
    headers = ({"Origin": f"http://{url.netloc}"} if body else {}) | headers
    with closing(HTTPConnection(url.netloc)) as connection:
        sent = {name.replace("_", "-"): value for name, value in headers.items() if value}
        connection.request(
            "POST" if body else "GET", f"{url.path}?{url.query}", body and json.dumps(body), sent
        )
        response = connection.getresponse()
        return response.status, response.read()
