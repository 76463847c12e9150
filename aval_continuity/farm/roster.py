"""Which of a Dask cluster's workers may be given a project."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from aval_continuity.errors import FarmError
from aval_continuity.farm.digests import code_digest
from aval_continuity.farm.remote import remote_functions
from aval_continuity.version import __version__

SILENCE_SECONDS = 30  # of the scheduler
FROZEN_SECONDS = 10  # without a worker's heartbeat; Dask itself waits five minutes
WORKERLESS_SECONDS = 30  # long enough for a lost worker to be restarted
_FETCH_SECONDS = 2


def in_time(call: Callable[..., Any], *arguments: Any) -> Any:
    """Dask waits for ever on a scheduler that has frozen."""
    caller = ThreadPoolExecutor(1)
    try:
        return caller.submit(call, *arguments).result(SILENCE_SECONDS)
    except TimeoutError:
        raise TimeoutError(f"it has not answered for {SILENCE_SECONDS} s") from None
    finally:
        caller.shutdown(wait=False)


class Roster:
    """`ready` has the threads of each worker that is vetted and answering. A `frozen` one may come back."""

    def __init__(self, client: Any, address: str, files: Sequence[str]) -> None:
        self.ready: dict[str, int] = {}
        self.frozen: set[str] = set()
        self._client, self._address, self._files = client, address, list(files)
        self._remote = remote_functions()
        self._vetted: set[str] = set()
        self._probes: dict[str, Any] = {}
        self._last_staffed = time.monotonic()

    def refresh(self) -> None:
        """Never waits long for a worker, since any of them may have frozen a moment ago."""
        if self._client.status != "running":
            raise OSError("the connection closed")
        census = in_time(self._client.run_on_scheduler, self._remote.census)
        self.frozen = {worker for worker, (_, silence) in census.items() if silence > FROZEN_SECONDS}
        awake = census.keys() - self.frozen
        self._probes = {w: self._probes.get(w) or self._probe(w) for w in sorted(awake - self._vetted)}
        for worker, probe in list(self._probes.items()):
            if probe.done():
                self._vet(worker, self._probes.pop(worker))
        self.ready = {worker: census[worker][0] for worker in awake & self._vetted}
        if awake:
            self._last_staffed = time.monotonic()
        elif time.monotonic() - self._last_staffed > WORKERLESS_SECONDS:
            raise FarmError(
                f"the scheduler at {self._address} has had no worker that answers for {WORKERLESS_SECONDS} s"
            )

    def _probe(self, worker: str) -> Any:
        return self._client.submit(self._remote.probe, self._files, workers=[worker], pure=False, priority=1)

    def _vet(self, worker: str, probe: Any) -> None:
        try:
            version, digest, missing = probe.result(timeout=_FETCH_SECONDS)
        except (OSError, CancelledError):
            return  # it has just left or frozen; if it stays, it is asked again
        except Exception as error:
            raise FarmError(
                f"Dask worker {worker} cannot run our tasks: {error!r}. Install avl-continuity on it."
            ) from error
        if digest != code_digest():
            raise FarmError(
                f"Dask worker {worker} has another version of avl-continuity: {version} ({digest}), "
                f"not {__version__} ({code_digest()}). Install the same one everywhere."
            )
        if missing:
            raise FarmError(
                f"Dask worker {worker} cannot see {missing[0]}. Mount the projects at the same path on it."
            )
        self._vetted.add(worker)
