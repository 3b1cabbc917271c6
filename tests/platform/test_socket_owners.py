import contextlib
import os
import socket
import sys

import psutil
import pytest

from code_context.platform import linux_sockets, socket_owners
from code_context.platform.socket_owners import SocketOwner, owner_of_listener, owner_of_peer
from tests.strangers import STRANGER, needs_ipv6, needs_root, socket_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="each system's way is tried on Linux")

# Where the server listens, and how the client spells that.
EACH_FAMILY = pytest.mark.parametrize(
    ("host", "dialled"),
    [
        ("127.0.0.1", "127.0.0.1"),
        pytest.param("::1", "::1", marks=needs_ipv6),
        pytest.param("127.0.0.1", "::ffff:127.0.0.1", marks=needs_ipv6),
    ],
)


@pytest.fixture(params=["netlink", "proc"])
def kernel(request, monkeypatch):
    if request.param == "proc":
        monkeypatch.setattr(linux_sockets, "_netlink_answers", lambda: False)
    elif not linux_sockets._netlink_answers():
        pytest.skip("this kernel has no sock_diag")


@contextlib.contextmanager
def connection(uid, host, dialled):
    """The client's socket, and the two ends as the server sees them."""
    with socket_of(os.geteuid(), host) as listener, socket_of(uid, dialled) as client:
        listener.bind((host, 0))
        listener.listen()
        client.connect((dialled, listener.getsockname()[1]))
        with listener.accept()[0] as served:
            yield client, (served.getsockname()[:2], served.getpeername()[:2])


@EACH_FAMILY
def test_our_own_connection_is_ours_only_while_we_hold_it(kernel, host, dialled):
    with connection(os.geteuid(), host, dialled) as (client, ends):
        assert (owner_of_peer(*ends), owner_of_listener(ends[0])) == (SocketOwner.THIS_USER, SocketOwner.THIS_USER)
        client.shutdown(socket.SHUT_WR)
        assert owner_of_peer(*ends) is SocketOwner.THIS_USER
        client.close()
        assert owner_of_peer(*ends) is SocketOwner.NOBODY_HERE


@needs_root
@EACH_FAMILY
def test_another_users_connection_does_not_pass_for_roots_once_it_is_closed(kernel, host, dialled):
    with connection(STRANGER, host, dialled) as (client, ends):
        assert owner_of_peer(*ends) is SocketOwner.OTHER_USER
        client.close()
        assert owner_of_peer(*ends) is SocketOwner.NOBODY_HERE


def test_a_listener_is_not_taken_for_a_connection_from_its_port(kernel):
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        assert owner_of_peer(one.getsockname(), other.getsockname()) is SocketOwner.NOBODY_HERE


@pytest.mark.parametrize("lists_all", [True, False], ids=["as on Windows", "as on macOS"])
@EACH_FAMILY
def test_elsewhere_a_socket_is_found_among_the_processes(monkeypatch, lists_all, host, dialled):
    def denied(_kind):
        raise psutil.AccessDenied

    monkeypatch.setattr(socket_owners, "_owner", socket_owners._by_process)
    if not lists_all:
        monkeypatch.setattr(psutil, "net_connections", denied)
    with connection(os.geteuid(), host, dialled) as (client, ends):
        assert (owner_of_peer(*ends), owner_of_listener(ends[0])) == (SocketOwner.THIS_USER, SocketOwner.THIS_USER)
        client.close()
        assert owner_of_peer(*ends) is SocketOwner.NOBODY_HERE
    assert owner_of_listener(ends[0]) is SocketOwner.OTHER_USER
