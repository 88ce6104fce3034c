"""With a real Ray, which each test starts on the loopback address, and stops."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import w2v
from tests.cluster.rig import TeamInProcess, assert_same_run, on_cluster
from w2v.training.cluster import nodes, team
from w2v.training.cluster.connection import KEEP_TO_THIS_MACHINE, connected

# Ray leaves files and processes for the garbage collector to close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


class TestLocal:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def ray(cls):
        handler, environment = signal.getsignal(signal.SIGTERM), dict(os.environ)
        with connected("local"):
            import ray

            assert signal.getsignal(signal.SIGTERM) == handler
            yield ray
        assert not ray.is_initialized()
        assert all(os.environ.get(name) == environment.get(name) for name in KEEP_TO_THIS_MACHINE)

    def test_other_machines_cannot_reach_it(self, ray):
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]

    def test_a_killed_worker_is_replaced_and_the_run_is_the_same(self, text, monkeypatch):
        settings = {"tokenizer": lambda line: line.upper().split()}
        model = on_cluster(text, 2, **settings)
        _, process = model._team.results(model._team.call_all("whereabouts"))[1]
        with pytest.warns(UserWarning, match="a worker was lost.*being redone"):
            model.train(callback=lambda _, epoch: epoch != 1 or os.kill(process, signal.SIGKILL))
        monkeypatch.setattr(team, "Team", TeamInProcess)
        assert_same_run(model, on_cluster(text, 2, **settings).train())

    def test_a_workers_error_comes_as_it_is(self, tmp_path):
        (path := tmp_path / "latin.txt").write_bytes(b"ok\ncaf\xe9\n")
        with pytest.raises(ValueError, match=r"^\S*latin\.txt, line 2: byte 0xe9") as caught:
            on_cluster(path, 1)
        assert caught.type is ValueError

    def test_a_file_that_a_node_lacks_or_has_otherwise(self, text):
        with pytest.raises(FileNotFoundError, match=r"the node .* cannot read .*absent"):
            nodes.check(((str(text.with_name("absent")), 1, 0),))
        with pytest.raises(ValueError, match=r"items\.txt has .* bytes, and not the 7 "):
            nodes.check(((str(text), 7, 0),))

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
    monkeypatch.setattr(nodes, "_usable", lambda: [{"Resources": {"CPU": n}} for n in (8.0, 4.0)])
    assert nodes.allot(w2v.RayCluster("auto", workers), threads) == expected
    for workers, threads in (13, None), (2, 5):
        with pytest.raises(ValueError, match="do not fit on the cluster's 2 nodes"):
            nodes.allot(w2v.RayCluster("auto", workers), threads)


def test_an_address_where_no_ray_answers(text):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*server.getsockname())
        with pytest.raises(ConnectionError, match=f"no Ray cluster answers at {address}"):
            on_cluster(text, 2, address=address)

        def answer():
            with server.accept()[0] as client:
                client.recv(1000)
                client.sendall(b"HTTP/1.0 400 Bad Request\r\n\r\n")

        server.listen()
        (web_server := threading.Thread(target=answer)).start()
        with pytest.raises(ConnectionError, match="something else answers"):
            on_cluster(text, 2, address=address)
        web_server.join()


def test_without_the_extra(text, monkeypatch):
    monkeypatch.setattr("w2v._support.extras.find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install '\.\[ray\]'"):
        on_cluster(text, 2)


@contextmanager
def node(environment, *flags):
    """`ray stop` would end every Ray on this machine."""
    command = [Path(sys.executable).with_name("ray"), "start", "--block", "--num-cpus=1", *flags]
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, start_new_session=True, **quiet) as process:
        try:
            said = []
            for line in process.stdout:
                said.append(line)
                if "Ray runtime started" in line:
                    break
            else:
                pytest.fail("".join(said))
            yield
        finally:
            process.terminate()


def test_two_nodes_from_the_command_line(text, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = "{}:{}".format(*probe.getsockname())
    root = str(Path(w2v.__file__).parents[1])
    environment = os.environ | KEEP_TO_THIS_MACHINE | {"PYTHONPATH": root, "PYTHONUNBUFFERED": "1"}
    environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    small = "--object-store-memory=100000000"
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        head = "--head", f"--port={address.split(':')[1]}", "--include-dashboard=false"
        stack.enter_context(node(environment, *head, f"--temp-dir={folder}", small))
        second = f"--address={address}", "--node-ip-address=127.0.0.2"
        may_join = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}
        stack.enter_context(node(environment | may_join, *second, small))
        command = "train", text, "-o", tmp_path / "m.w2v", "--tokenizer=whitespace", "--epochs=2"
        result = subprocess.run(
            [sys.executable, "-m", "w2v", *command, "--ray", address, "--subsampling=0"],
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert "nodes 2; workers 2; threads 1" in result.stdout, result.stderr
    assert [epoch.words_read for epoch in w2v.load(tmp_path / "m.w2v").history] == [30_000] * 2
