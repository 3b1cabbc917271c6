"""Learn which user of this machine holds a TCP socket.

Linux keeps each socket's user. Elsewhere the socket has to be found among the processes' open ones.
"""

import contextlib
import enum
import functools
import ipaddress
import os
import socket
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

from code_context.platform import linux_sockets
from code_context.platform.linux_sockets import Address

# Clients come back, so these are looked at first.
_recent_holders: deque[int] = deque(maxlen=16)


class SocketOwner(enum.Enum):
    THIS_USER = enum.auto()
    ROOT = enum.auto()
    OTHER_USER = enum.auto()
    # On another machine, behind a container's published port, or closed already.
    NOBODY_HERE = enum.auto()


def owner_of_peer(near: tuple[str, int], far: tuple[str, int]) -> SocketOwner:
    """Who holds the far end of a connection."""
    return _owner(_address(far), _address(near))


def owner_of_listener(at: tuple[str, int]) -> SocketOwner:
    return _owner(_address(at), None)


def is_held_by_another_user(connection: socket.socket) -> bool:
    """Whether the server that was connected to is known to be another user's, on this machine."""
    near, far = connection.getsockname()[:2], connection.getpeername()[:2]
    if not owners_can_be_learnt() or (near[0] != far[0] and not _address(far).ip.is_loopback):
        return False
    # A connection has no user until it is accepted, and a listener can be closed once it is. Hence this order.
    return SocketOwner.OTHER_USER in (owner_of_listener(far), owner_of_peer(near, far))


@functools.cache
def owners_can_be_learnt() -> bool:
    """Tried on a connection of our own, since sandboxes and emulated kernels withhold this in many ways."""
    try:
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            socket.create_connection(listener.getsockname()) as client,
        ):
            return owner_of_peer(listener.getsockname(), client.getsockname()) is SocketOwner.THIS_USER
    except OSError:
        return False


def _owner(local: Address, remote: Address | None) -> SocketOwner:
    if sys.platform != "linux":
        return _by_process(local, remote)
    uid = linux_sockets.user_of(local, remote)
    if uid is None:
        return SocketOwner.NOBODY_HERE
    if uid == os.geteuid() and not linux_sockets.stands_for_many(uid):
        return SocketOwner.THIS_USER
    return SocketOwner.ROOT if uid == 0 else SocketOwner.OTHER_USER


def _by_process(local: Address, remote: Address | None) -> SocketOwner:
    import psutil  # Only where it is needed, as every hook's process loads this module.

    me = psutil.Process().username()
    for pid in _holders(local, remote):
        with contextlib.suppress(psutil.Error):
            if psutil.Process(pid).username() == me:
                return SocketOwner.THIS_USER
    # Others' sockets may be out of sight. But whatever listens on loopback is on this machine.
    return SocketOwner.OTHER_USER if remote is None and local.ip.is_loopback else SocketOwner.NOBODY_HERE


def _holders(local: Address, remote: Address | None) -> Iterator[int]:
    import psutil

    try:
        yield from (it.pid for it in psutil.net_connections("tcp") if it.pid and _is_between(it, local, remote))
    except psutil.AccessDenied:
        # macOS lists all sockets for root alone, but shows a user those of their own processes.
        for pid in dict.fromkeys([*_recent_holders, *reversed(psutil.pids())]):
            with contextlib.suppress(psutil.Error):
                if any(_is_between(it, local, remote) for it in psutil.Process(pid).net_connections("tcp")):
                    if pid not in _recent_holders:
                        _recent_holders.appendleft(pid)
                    yield pid


def _is_between(connection: Any, local: Address, remote: Address | None) -> bool:
    if not connection.laddr:
        return False
    if remote is None:
        return connection.status == "LISTEN" and _address(connection.laddr).covers(local)
    return bool(connection.raddr) and (_address(connection.laddr), _address(connection.raddr)) == (local, remote)


def _address(pair: tuple[str, int]) -> Address:
    return Address.of(ipaddress.ip_address(pair[0].partition("%")[0]), pair[1])
