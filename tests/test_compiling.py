"""A kernel is compiled once, and runs whatever becomes of its cache or of the short way to load it."""

import os
import subprocess
import sys

import numpy as np
import pytest

from aval_kernels.compiling import kernel

KERNEL = "from aval_kernels.compiling import kernel\n@kernel\ndef scale(out):\n    out[0] *= {}\n"
ELSEWHERE = "import aval_kernels.compiling as c; c._STANDS_ALONE = False"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere numba runs every kernel")


@pytest.fixture
def run(tmp_path):
    """Runs a kernel in a new process. Gives its result, and whether numba was imported."""
    (tmp_path / "small.py").write_text(KERNEL.format(2))

    def run(prelude="pass", **variables):
        program = f"{prelude}; import sys, numpy, small; a = numpy.array([21]); small.scale(a)"
        environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
        done = subprocess.run(
            [sys.executable, "-B", "-c", f"{program}; print(a[0], 'numba' in sys.modules)"],
            cwd=tmp_path,
            env=environment | variables,
            capture_output=True,
            text=True,
        )
        assert not done.stderr
        return done.stdout.strip()

    return run


@on_linux
def test_numba_is_imported_only_if_the_cache_is_missing_damaged_or_out_of_date(run, tmp_path):
    assert run() == "42 True"
    (file,) = tmp_path.rglob("*.kernel")
    file.write_bytes(file.read_bytes()[:-9])
    assert [run(), run()] == ["42 True", "42 False"]
    (tmp_path / "small.py").write_text(KERNEL.format(3))
    assert run() == "63 True"


def test_numbas_own_cache_is_mended_if_it_is_damaged(run, tmp_path):
    assert run(ELSEWHERE) == "42 True"
    (file,) = tmp_path.rglob("*.nbi")
    file.write_bytes(b"")
    assert run(ELSEWHERE) == "42 True"
    assert file.read_bytes()


@pytest.mark.parametrize("prelude", ["pass", ELSEWHERE])
def test_kernels_compile_with_nowhere_to_cache_them(run, tmp_path, prelude):
    """A file in the way of each cache folder stops even root from writing there."""
    (tmp_path / "__pycache__").touch()
    assert (
        run(prelude, **dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "__pycache__"))) == "42 True"
    )


def test_a_kernel_that_needs_numbas_runtime_still_runs():
    @kernel
    def allocating(out, parts):
        out[0] = np.full(out.size, parts[0] + parts[1]).sum()

    out = np.array([0.0, 9, 1])
    allocating(out, (2, 0.5))
    assert out.tolist() == [7.5, 9, 1]
