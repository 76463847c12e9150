"""`batch --scheduler`, against a real scheduler and workers on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import distributed
import pytest

import aval_continuity
from aval_continuity.farm import cluster, roster
from aval_continuity.farm.task import Job
from tests.farm_support import HeldBatch, assert_whole, has_ended, make_studio, projects, workers_of
from tests.support import wait_for

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Farm:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler.json")
        file = folder / "scheduler.json"
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments, **environment):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(
            command, cwd=self.folder, env=os.environ | environment, stderr=subprocess.DEVNULL
        )
        self.processes.append(process)
        return process

    def hire(self, *kinds, **environment):
        workers = [
            self.start("worker", self.address, "--nthreads", "1", kind, **environment) for kind in kinds
        ]
        with distributed.Client(self.address) as client:
            client.wait_for_workers(len(self.processes) - 1, timeout=60)
        return workers


@pytest.fixture
def farm(tmp_path):
    farm = Farm(tmp_path)
    yield farm
    for process in reversed(farm.processes):
        process.terminate()
        process.wait()


@pytest.fixture
def studio(tmp_path):
    return make_studio(tmp_path / "studio", rings=1)


def test_a_lost_workers_projects_are_retried(cli, farm, tmp_path):
    studio = make_studio(tmp_path / "studio", rings=6)
    (doomed,) = farm.hire("--no-nanny")  # alone at first, so it is sure to be given projects
    batch = HeldBatch(studio, tmp_path / "dask", "--scheduler", farm.address, "--no-cache")
    farm.hire("--nanny")
    doomed.kill()
    _, log = batch.finish()
    assert log.count("/9]") == 9, log
    cli("batch", studio, "--out", tmp_path / "local")
    assert projects(tmp_path / "dask") == projects(tmp_path / "local")
    assert_whole(tmp_path / "dask")


def test_a_frozen_workers_projects_go_to_another_whose_idle_child_may_die(cli, farm, tmp_path, monkeypatch):
    studio = make_studio(tmp_path / "studio", rings=10) / "cast"
    frozen, sound = farm.hire("--no-nanny", "--no-nanny")
    monkeypatch.setattr(roster, "FROZEN_SECONDS", 3)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 3)

    def batch():
        return cli("batch", studio, "--out", tmp_path / "out", "--scheduler", farm.address, "--no-cache").code

    with ThreadPoolExecutor(1) as caller:
        try:
            first = caller.submit(batch)
            wait_for(lambda: workers_of(frozen))  # so it has taken a project
            frozen.send_signal(signal.SIGSTOP)
            assert first.result(timeout=120) == 0
            (child,) = workers_of(sound)
            child.kill()
            wait_for(lambda: has_ended(child))
            assert (batch(), len(projects(tmp_path / "out"))) == (0, 10)
        finally:
            frozen.kill()


def test_a_worker_with_another_version_is_refused(cli, farm, studio, tmp_path):
    other = shutil.copytree(Path(aval_continuity.__file__).parent, tmp_path / "other" / "aval_continuity")
    (other / "version.py").write_text('__version__ = "9.9"\n')
    farm.hire("--no-nanny", PYTHONPATH=str(other.parent))
    done = cli("batch", studio, "--out", tmp_path / "out", "--scheduler", farm.address)
    assert (done.code, "another version of avl-continuity: 9.9" in done.err) == (2, True)


def test_no_workers_a_worker_without_the_files_and_a_lost_scheduler(cli, farm, tmp_path, monkeypatch):
    studio = make_studio(tmp_path / "studio", rings=4)
    with monkeypatch.context() as patch:
        patch.setattr(roster, "WORKERLESS_SECONDS", 0.3)
        assert (
            "has had no worker"
            in cli("batch", studio, "--out", tmp_path / "out", "--scheduler", farm.address).err
        )
    farm.hire("--no-nanny")
    with pytest.raises(aval_continuity.ContinuityError, match="cannot see"):
        list(
            cluster.run_on_cluster([], address=farm.address, files=[str(tmp_path / "absent.json")], timeout=9)
        )
    batch = HeldBatch(studio, tmp_path / "out", "--scheduler", farm.address)
    farm.scheduler.kill()
    code, log = batch.finish()
    assert (code, "lost the Dask scheduler" in log, "Traceback" in log) == (2, True, False), log


def test_an_unreachable_scheduler(cli, studio, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as reserved:  # bound by us and not listening, so the connection is refused
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        done = cli("batch", studio, "--out", tmp_path / "out", "--scheduler", address)
    assert (done.code, "cannot reach the Dask scheduler" in done.err) == (2, True)


def test_a_scheduler_that_freezes(farm, monkeypatch):
    def jobs():
        monkeypatch.setattr(roster, "SILENCE_SECONDS", 1)  # only now, since a busy machine is slow to connect
        monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
        farm.scheduler.send_signal(signal.SIGSTOP)
        yield Job("motion.json", b"{}", None, False, 0)

    farm.hire("--no-nanny")
    try:
        with pytest.raises(aval_continuity.ContinuityError, match="has not answered"):
            list(cluster.run_on_cluster(jobs(), address=farm.address, files=[], timeout=9))
    finally:
        farm.scheduler.send_signal(signal.SIGCONT)
