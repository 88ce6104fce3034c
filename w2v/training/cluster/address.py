"""Where a cluster is, and whether it answers."""

import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from w2v._support.options import Rule, whole_number

LOCAL, AUTO = "local", "auto"
MOST_WORKERS = 256  # each sends to each, in every round

_SECONDS_TO_CONNECT = 5
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
_HTTP2_SETTINGS = b"\4"  # the fourth byte of the answer


def _is_address(address: object) -> bool:
    try:
        return address in (LOCAL, AUTO) or bool(_host_and_port(address))
    except ValueError:
        return False


def _host_and_port(address: object) -> tuple[str, int]:
    parts = urlsplit(f"//{address}")
    if not (isinstance(address, str) and parts.netloc == address and parts.hostname and parts.port):
        raise ValueError(address)
    return parts.hostname, parts.port


_ADDRESS = Rule(
    str, "'local', 'auto', or the head node's host and port, such as '10.0.0.1:6379'", _is_address
)


@dataclass(frozen=True)
class RayCluster:
    """Where a model reads and trains, in place of this process.

    With "local" as the `address`, Ray is started on this machine. Otherwise this must be a node of
    a cluster from `ray start`, and the address is that of its head, or "auto". By default there are
    as many `workers` as nodes.
    """

    address: str
    workers: int | None = None

    def __post_init__(self) -> None:
        _ADDRESS.check("address", self.address)
        workers = whole_number(1, MOST_WORKERS).or_none().check("workers", self.workers)
        object.__setattr__(self, "workers", workers)


def check_reachable(address: str) -> None:
    """Ray would go on trying for minutes."""
    from ray._private.services import canonicalize_bootstrap_address

    try:
        # Where Ray would go: it looks "auto" up, and takes "localhost" for this node's own address.
        address = canonicalize_bootstrap_address(address) or address
        with socket.create_connection(_host_and_port(address), _SECONDS_TO_CONNECT) as head:
            head.sendall(_HTTP2_GREETING)
            if head.recv(4, socket.MSG_WAITALL)[3:] != _HTTP2_SETTINGS:
                raise OSError("something else answers there")
    except OSError as error:
        raise ConnectionError(
            f"no Ray cluster answers at {address} ({error.strerror or error}); give the address "
            "that `ray start --head` printed, or 'local' to start one here"
        ) from error
