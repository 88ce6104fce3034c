"""With a real Ray, which each test starts on the loopback address, and stops."""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
import requests

import w2v
from tests.training.cluster.rig import assert_same_run, keep_in_process, on_cluster
from w2v.cli import main
from w2v.models.model import state_of
from w2v.text.files import fingerprints_of
from w2v.training.cluster import connection, pool
from w2v.training.cluster.connection import KEEP_TO_THIS_MACHINE, completed, connected, waiting

# Ray leaves files and processes for the garbage collector to close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


class TestLocal:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def ray(cls):
        environment = dict(os.environ)
        with ExitStack() as stack:
            hook = "ray._private.runtime_env.uv_runtime_env_hook"
            stack.enter_context(patch(f"{hook}._get_uv_run_cmdline", lambda: ["uv", "run", "w2v"]))
            stack.enter_context(patch(f"{hook}.hook", lambda _: {"env_vars": {"UPLOADED": "1"}}))
            with ThreadPoolExecutor(1) as brief:  # Ray must outlive the thread that asked for it
                brief.submit(stack.enter_context, connected("local")).result()
            import ray

            yield ray
        assert not ray.is_initialized()
        names = *KEEP_TO_THIS_MACHINE, "PYTHONBREAKPOINT"
        assert all(os.environ.get(name) == environment.get(name) for name in names)

    def test_other_machines_cannot_reach_it(self, ray):
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]

    def test_under_uv_run_the_working_folder_is_not_uploaded(self, ray):
        assert not ray.get_runtime_context().runtime_env
        assert ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV  # for the user's own Ray

    def test_a_killed_worker_is_replaced_and_the_run_is_the_same(self, text, monkeypatch):
        settings = {"tokenizer": lambda line: line.upper().split()}
        model = on_cluster(text, 2, **settings)
        [(name, workers, store)] = model._pool.hosts
        assert ("127.0.0.1" in name, workers) == (True, 2)
        assert store > 10**7
        _, process = model._pool.ask("whereabouts")[1]
        with pytest.warns(UserWarning, match="a worker was .*being redone"):
            model.train(callback=lambda _, epoch: epoch != 1 or os.kill(process, signal.SIGKILL))
        keep_in_process(monkeypatch)
        assert_same_run(model, on_cluster(text, 2, **settings).train())

    def test_a_stuck_worker_is_replaced(self, text, monkeypatch):
        def freeze(_, epoch):
            if epoch == 1:
                model._pool.call(0, "__ray_call__", lambda _: threading.Event().wait())
                monkeypatch.setattr(connection, "_GRACE_SECONDS", 0.5)
                monkeypatch.setattr(connection, "_TIMES_AS_LONG", 0.01)

        def restart(workers, restart=pool._restart):
            monkeypatch.undo()  # so that a busy machine does not seem stuck too
            restart(workers)

        monkeypatch.setattr(pool, "_restart", restart)
        model = on_cluster(text, 1)
        with pytest.warns(UserWarning, match="gave no answer for .* round is being redone"):
            model.train(callback=freeze)
        keep_in_process(monkeypatch)
        assert_same_run(model, on_cluster(text, 1).train())

    def test_a_wrong_token_is_not_taken_for_no_cluster(self, ray, monkeypatch):
        monkeypatch.setattr(connection, "_SECONDS_TO_ANSWER", 100)
        for name, value in (KEEP_TO_THIS_MACHINE | {"RAY_AUTH_TOKEN": "another"}).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(ConnectionError, match=r"lacks the token .* copy ~/\.ray/auth_token"):
            connection._check_reachable(ray.get_runtime_context().gcs_address)

    def test_a_workers_error_comes_as_it_is_in_the_front_ends_words(self, tmp_path, capsys):
        (path := tmp_path / "latin.txt").write_bytes(b"ok\ncaf\xe9\n")
        with pytest.raises(SystemExit):
            main(["train", str(path), "-o", str(tmp_path / "m.w2v"), "--ray", "local"])
        message = " ".join(capsys.readouterr().err.split())
        assert re.search(r"latin\.txt.*0xe9.*--encoding", message)
        assert "Traceback" not in message

    def test_auto_finds_a_live_head(self, ray, monkeypatch):
        monkeypatch.setattr(connection, "_SECONDS_TO_ANSWER", 100)
        for name, value in KEEP_TO_THIS_MACHINE.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("RAY_ADDRESS", ray.get_runtime_context().gcs_address)
        connection._check_reachable("auto")

    def test_a_file_that_a_node_lacks_or_has_otherwise(self, text):
        with pytest.raises(FileNotFoundError, match=r"the node .* cannot read .*absent"):
            pool.check_nodes(((str(text.with_name("absent")), 1, 0),))
        with pytest.raises(ValueError, match=r"items\.txt has .* bytes, and not the 7 "):
            pool.check_nodes(((str(text), 7, 0),))

    def test_an_untrained_model_gives_way_to_the_next(self, ray, text, monkeypatch):
        monkeypatch.setattr(pool, "_SECONDS_TO_ERROR", 20)
        threads = int(ray.cluster_resources()["CPU"])
        first, second = (on_cluster(text, 1, address="auto", threads=threads) for _ in range(2))
        assert second._pool._workers
        assert not first._pool._workers
        second._pool.stop()

    def test_another_version(self, text, monkeypatch):
        monkeypatch.setattr(w2v, "__version__", "9.9")
        with pytest.raises(RuntimeError, match=r"has w2v 0\..* and this process has w2v 9\.9"):
            on_cluster(text, 2)

    def test_a_second_cluster(self, text):
        with pytest.raises(RuntimeError, match="already; pass 'auto'"):
            on_cluster(text, 2, address="127.0.0.1:1")


@pytest.mark.parametrize(
    ("workers", "threads", "expected"),
    [(None, None, (2, 4, 4)), (3, None, (3, 4, 4)), (4, None, (4, 2, 2)), (12, 1, (12, 1, 1))],
)
def test_workers_and_threads_fill_the_nodes(monkeypatch, workers, threads, expected):
    monkeypatch.setattr(pool, "_usable", lambda: [{"Resources": {"CPU": n}} for n in (8.0, 4.0)])
    assert pool.allot(w2v.RayCluster("auto", workers), threads) == expected
    for workers, threads in (13, None), (2, 5):
        with pytest.raises(ValueError, match="do not fit on the nodes, whose cores are 8, 4"):
            pool.allot(w2v.RayCluster("auto", workers), threads)


def test_an_object_store_too_small_for_a_round(text, without_ray):
    model = on_cluster(text, 2, epochs=1)
    weights = sum(matrix.nbytes for matrix in state_of(model).weights.padded)
    pool.Host("the node a", 2, 3 * weights).warn_if_cramped(weights)
    model._pool.hosts = [pool.Host("the node a", 2, 3 * weights - 1)]
    with pytest.warns(UserWarning, match="object store on the node a .* slower"):
        model.train()


@pytest.fixture
def port(monkeypatch):
    """A socket that does not listen yet, and its address. Ray keeps to the loopback address."""
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
    for name, value in KEEP_TO_THIS_MACHINE.items():
        monkeypatch.setenv(name, value)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        yield server, "{}:{}".format(*server.getsockname())


@pytest.mark.parametrize("name", ["no_proxy", "NO_PROXY", "No_Proxy"])
def test_no_exemption_from_proxies_lets_rays_probes_out(port, monkeypatch, name):
    """They go by requests. This one is aimed at our own closed port."""
    monkeypatch.setenv(name, "127.0.0.1")
    with (
        connection._environment(KEEP_TO_THIS_MACHINE),
        pytest.raises(requests.exceptions.InvalidProxyURL),
    ):
        requests.get(f"http://{port[1]}", timeout=1)


def test_a_wait_with_no_limit_warns_once_of_a_worker_far_behind(monkeypatch):
    answers = {15: ["first"], 400: ["second"]}  # after so many minutes
    looks = count(1)

    def wait(calls, **_):
        ready = answers.get(next(looks), [])
        return ready, [call for call in calls if call not in ready]

    monkeypatch.setattr(connection, "_SECONDS_BETWEEN_LOOKS", 60)
    monkeypatch.setattr("ray.wait", wait)
    monkeypatch.setattr("ray.get", list)
    with pytest.warns(UserWarning, match="146 minutes behind the others") as caught:
        assert completed(waiting(["second", "first"])) == ["second", "first"]
    assert len(caught) == 1


def test_a_closed_port_is_refused_with_no_wait(text, port, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("Ray was asked"))
    with pytest.raises(ConnectionError, match=rf"no Ray cluster answers at {port[1]} \(.*refused"):
        on_cluster(text, 2, address=port[1])


@pytest.mark.parametrize("auto", [False, True])
def test_an_open_port_where_no_ray_answers(text, port, monkeypatch, auto):
    server, address = port
    server.listen()
    monkeypatch.setenv("RAY_ADDRESS", address)
    monkeypatch.setattr(connection, "_SECONDS_TO_ANSWER", 0.1)
    address = "auto" if auto else address
    with pytest.raises(ConnectionError, match=f"no Ray cluster answers at {address}; give.*TLS"):
        on_cluster(text, 2, address=address)


def test_a_check_that_fails(text, port, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", port[1])
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    monkeypatch.setattr(connection, "_init", lambda *_: pytest.fail("it went on to join"))
    with pytest.raises(ConnectionError, match="no Ray cluster answers at auto; give"):
        on_cluster(text, 2, address="auto")


def test_a_copy_of_the_same_size_with_other_text(text):
    inspect, files = pool._inspection(), fingerprints_of([text])
    ours = inspect([str(text)])
    text.write_text(text.read_text().replace("sku", "abc"))
    with pytest.raises(ValueError, match="differs from this machine's"):
        pool._compare("a node", files, ours, inspect([str(text)]))


def test_without_the_extra(text, monkeypatch):
    monkeypatch.setattr("w2v._support.messages.find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "ray>=\S+ "threadpoolctl\S+$'):
        on_cluster(text, 2)


@contextmanager
def node(environment, *flags):
    """It is stopped by its id, since `ray stop` would end every Ray on this machine."""
    small = "--num-cpus=1", "--object-store-memory=100000000"
    command = [Path(sys.executable).with_name("ray"), "start", "--block", *small, *flags]
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **quiet) as process:
        (deadline := threading.Timer(100, process.terminate)).start()
        try:
            said = ""
            while "Ray runtime started" not in said and (line := process.stdout.readline()):
                said += line
            assert "Ray runtime started" in said
            yield
        finally:
            deadline.cancel()
            process.terminate()


@pytest.mark.needs("ray")
@pytest.mark.skipif(sys.platform != "linux", reason="needs a loopback address for each node")
def test_two_nodes_from_the_command_line(text, tmp_path):
    with socket.create_server(("127.0.0.2", 0)) as probe:
        host, port = probe.getsockname()
    environment = os.environ | KEEP_TO_THIS_MACHINE
    environment |= {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "PYTHONPATH": str(Path(w2v.__file__).parents[1]),
        "PYTHONUNBUFFERED": "1",
    }
    head = "--head", f"--node-ip-address={host}", f"--port={port}", "--include-dashboard=false"
    train = "train", text, "-o", tmp_path / "m.w2v", "--tokenizer=whitespace", "--subsampling=0"
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        node(environment, *head, f"--temp-dir={folder}"),
        node(environment, f"--address={host}:{port}", "--node-ip-address=127.0.0.3"),
    ):
        command = sys.executable, "-m", "w2v", *train, "--epochs=2", f"--ray={host}:{port}"
        result = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=90
        )
    assert "nodes 2; workers 2; threads 1" in result.stdout, result.stderr
    assert [epoch.words_read for epoch in w2v.load(tmp_path / "m.w2v").history] == [30_000] * 2
