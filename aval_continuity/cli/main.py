"""The `avl-continuity` program. It imports next to nothing until it is ready for Ctrl-C."""

import _thread
import gc
import io
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType

_INTERRUPTED = 128 + signal.SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    try:
        from aval_continuity.cli.commands import dispatch

        return dispatch(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED


def run() -> None:
    """The entry point: `main`, with settings that only the owner of the process may make. Never returns."""
    code = _INTERRUPTED
    try:
        interruption = _Interruption()
        _tune()
        _prepare_streams()
        try:
            code = main()
        except Exception as error:
            if not interruption.has_come:
                code = _report_bug(error)
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError):
                stream.flush()
        os._exit(code)  # tearing the libraries down would only take time
    except KeyboardInterrupt:
        os._exit(code)  # here, since outside a handler it would be raised again


class _Interruption:
    """Ctrl-C or SIGTERM unwinds the program, so that scratch files are removed.

    A library may swallow that, or turn it into another error, and a finalizer cannot raise it at all. So it
    is raised again whenever the program is found to be carrying on.
    """

    def __init__(self) -> None:
        self.has_come = False
        sys.unraisablehook = self._hush
        signal.signal(signal.SIGTERM, self._raise)
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is for a job in the background
            signal.signal(signal.SIGINT, self._raise)

    def _raise(self, number: int, frame: FrameType | None) -> None:
        is_unwinding = self.has_come and sys.exception() is not None
        if not self.has_come:
            self.has_come = True
            _thread.start_new_thread(_keep_interrupting, ())  # `threading` would wait here for it to start
        is_in_hook = frame and frame.f_code is self._hush.__code__  # where it would be printed
        if not is_in_hook and (number == signal.SIGINT or not is_unwinding):
            raise KeyboardInterrupt

    def _hush(self, lost: "sys.UnraisableHookArgs") -> None:
        if not self.has_come:
            sys.__unraisablehook__(lost)


def _keep_interrupting() -> None:
    while True:
        time.sleep(0.01)
        _thread.interrupt_main(signal.SIGTERM)


def _tune() -> None:
    from aval_continuity.machine import keep_freed_memory

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that we decode on
    if sys.argv[1:2] != ["batch"]:  # which loads no kernels itself, and must stay small however long it runs
        gc.set_threshold(200_000)  # importing makes many objects and frees few
        keep_freed_memory(256 << 20)
    sys.setswitchinterval(0.0002)  # decoding threads get the GIL back promptly while Python judges


def _prepare_streams() -> None:
    """What is redirected has the bytes that `-o` would write, whatever the system's code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if not stream.isatty():
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="backslashreplace")


def _report_bug(error: Exception) -> int:
    """Python's own exit code, 1, would tell a script that seams need review."""
    import traceback

    if os.environ.get("AVL_TRACEBACK"):
        traceback.print_exc()
    advice = "Run it with AVL_TRACEBACK=1, and report the output."
    print(f"error: a bug in avl-continuity: {error!r}. {advice}", file=sys.stderr)
    return 2
