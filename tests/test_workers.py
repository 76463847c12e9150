"""The pool of worker processes, and how it is sized."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from aval_continuity import machine
from aval_continuity.farm import local, resources
from aval_continuity.farm.local import Workers
from aval_continuity.farm.task import Done, Job
from tests.farm_support import workers_of
from tests.support import document, orbit, save, wait_for

GB = 1 << 30


@pytest.fixture
def job(tmp_path):
    path = save(tmp_path, document(["a"]), orbit())
    return Job(str(path), path.read_bytes(), None, False, 0)


def test_workers_that_die_starting_or_idle_are_replaced_and_a_frozen_one_times_out(job):
    def worker():
        return wait_for(lambda: workers_of(psutil.Process()))[0]

    with closing(Workers(1, 1, GB)) as workers, ThreadPoolExecutor(1) as caller:
        first = caller.submit(workers.run, job, 60)
        worker().kill()
        payload = first.result().payload
        assert payload
        worker().kill()
        assert workers.run(job, 60).payload == payload
        worker().send_signal(signal.SIGSTOP)
        assert (
            "Raise --timeout" in workers.run(job._replace(content=job.content + b" " * 2_000_000), 0.2).error
        )
        assert workers.run(job, 60).payload == payload
    assert workers_of(psutil.Process()) == []


def test_a_worker_that_cannot_start_says_why(job, tmp_path, monkeypatch):
    (tmp_path / "cv2.py").write_text("raise ImportError('no libGL')")
    monkeypatch.syspath_prepend(tmp_path)
    with closing(Workers(1, 1, GB)) as workers:
        assert "no worker process would start (ImportError('no libGL'))" in workers.run(job, 60).error


@pytest.mark.parametrize(
    ("size", "count", "together", "threads"),
    [
        ((1920, 1080), 8, 4, 1),
        ((1920, 1080), 2, 2, 8),
        ((7680, 4320), 8, 2, 1),
        ((7680, 4320), 1, 1, 5),
        ((8192, 8192), 8, 1, 1),
    ],
)
def test_as_much_runs_at_once_as_the_canvases_allow(
    cli, tmp_path, monkeypatch, size, count, together, threads
):
    """Each job waits until `together` are running, so fewer would break the barrier."""
    barrier, started, given = threading.Barrier(together, timeout=30), [], []

    class Stand:
        wait_until_ready = kill = lambda _: None

        def __init__(self):
            started.append(self)

        def is_alive(self):
            return True

        def run(self, job, threads, timeout):
            barrier.wait()
            given.append(threads)
            return Done(None, "not run")

    monkeypatch.setattr(local, "Worker", Stand)
    for name, value in {"memory": 4.35 * GB, "default_workers": count}.items():
        monkeypatch.setattr(resources, name, lambda value=value: value)
    monkeypatch.setattr(machine, "usable_cores", lambda: 8 * count)
    for number in range(16):
        save(tmp_path / "studio" / str(number), document(["a"], size=size))
    cli("batch", tmp_path / "studio", "--out", tmp_path / "out")
    assert (len(started), given) == (together, [threads] * 16)


def test_cgroup_limits_count(tmp_path):
    files = {
        "proc/self/cgroup": "0::/farm/job\n4:cpu,cpuacct:/x\n3:memory:/old\n",
        "sys/fs/cgroup/farm/job/memory.max": "max\n",
        "sys/fs/cgroup/farm/job/cpu.max": "max 100000\n",
        "sys/fs/cgroup/farm/memory.max": "2000\n",
        "sys/fs/cgroup/farm/cpu.max": "250000 100000\n",
        "sys/fs/cgroup/memory/old/memory.limit_in_bytes": "3000\n",
        "sys/fs/cgroup/cpu/x/cpu.cfs_quota_us": "50000\n",
        "sys/fs/cgroup/cpu/x/cpu.cfs_period_us": "100000\n",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(machine.cgroup_memory_limits(tmp_path)) == [2000, 3000]
    assert list(machine.cgroup_core_limits(tmp_path)) == [3, 1]


@pytest.mark.parametrize(("quotas", "cores"), [([], 5), ([9, 3], 3)])
def test_cores_are_the_fewer_of_affinity_and_quota(monkeypatch, quotas, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(5)))
    monkeypatch.setattr(machine, "cgroup_core_limits", lambda: quotas)
    assert machine.usable_cores() == cores


def test_workers_fit_the_memory(monkeypatch):
    monkeypatch.setattr(resources, "usable_cores", lambda: 64)
    monkeypatch.setattr(resources, "cgroup_memory_limits", lambda: [GB])
    assert resources.default_workers() == 1
