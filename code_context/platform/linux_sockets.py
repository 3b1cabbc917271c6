"""Ask Linux for the user of one TCP socket in this network namespace."""

import contextlib
import functools
import os
import socket
import struct
import sys
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import NamedTuple, Self

# From linux/sock_diag.h and linux/inet_diag.h.
_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_TCP_LISTEN = 10
_ANY = 0xFFFFFFFF
_HEADER = struct.Struct("=IHHII")  # Length, type, flags, sequence, sender.
_REQUEST = struct.Struct("=BBxxI36sIII")  # Family, protocol, states, the two ends, interface, cookie.
_ENDS = struct.Struct("!HH16s16s")
_REPLY = struct.Struct("=xB62xII")  # State, user, inode.


class Address(NamedTuple):
    ip: IPv4Address | IPv6Address
    port: int

    @classmethod
    def of(cls, ip: IPv4Address | IPv6Address, port: int) -> Self:
        """An IPv6 socket can speak IPv4, as Java's do, and then spells its address in another way."""
        return cls((ip.ipv4_mapped or ip) if isinstance(ip, IPv6Address) else ip, port)

    def covers(self, other: "Address") -> bool:
        """Whether a listener at this address takes the connections to that one."""
        return self.port == other.port and (self.ip == other.ip or self.ip.is_unspecified)


class _Socket(NamedTuple):
    state: int
    uid: int
    inode: int


def user_of(local: Address, remote: Address | None) -> int | None:
    """Without `remote`, of the listener. None if no process holds such a socket."""
    try:
        found = _from_netlink(local, remote) if _netlink_answers() else _from_proc(local, remote)
    except OSError:
        return None
    # Asked for a connection that is gone, the kernel offers a listener on its port. And one that its process has
    # closed lingers without an inode, as if it were root's.
    if not found or not found.inode or (found.state == _TCP_LISTEN) != (remote is None):
        return None
    return found.uid


def stands_for_many(uid: int) -> bool:
    """Inside a user namespace, all the users that it does not know are shown as one."""
    with contextlib.suppress(OSError):
        is_overflow = uid == int(Path("/proc/sys/kernel/overflowuid").read_text())
        return is_overflow and Path("/proc/self/uid_map").read_text().split() != ["0", "0", str(_ANY)]
    return False


@functools.cache
def _netlink_answers() -> bool:
    """A kernel without its module for this says that no socket exists."""
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", 0)) as listener:
        return _from_netlink(Address(IPv4Address("127.0.0.1"), listener.getsockname()[1]), None) is not None
    return False


def _from_netlink(local: Address, remote: Address | None) -> _Socket | None:
    assert sys.platform == "linux"
    family = socket.AF_INET if local.ip.version == 4 else socket.AF_INET6
    ends = _ENDS.pack(local.port, remote.port if remote else 0, local.ip.packed, remote.ip.packed if remote else b"")
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, _ANY, ends, 0, _ANY, _ANY)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        # Once connected, it hears from the kernel alone.
        kernel.connect((0, 0))
        kernel.send(_HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0) + request)
        reply = kernel.recv(4096, socket.MSG_DONTWAIT)
    if _HEADER.unpack_from(reply)[1] != _SOCK_DIAG_BY_FAMILY:
        return None
    return _Socket(*_REPLY.unpack_from(reply, _HEADER.size))


def _from_proc(local: Address, remote: Address | None) -> _Socket | None:
    """Lists every socket, which takes milliseconds where netlink takes microseconds."""
    port = f":{local.port:04X}"
    for table in filter(os.path.exists, ("/proc/net/tcp", "/proc/net/tcp6")):
        for line in Path(table).read_text().splitlines()[1:]:
            _, near, far, state, _, _, _, uid, _, inode, *_ = line.split()
            if not near.endswith(port):
                continue
            found = _Socket(int(state, 16), int(uid), int(inode))
            if remote is None and found.state == _TCP_LISTEN and _parsed(near).covers(local):
                return found
            if (_parsed(near), _parsed(far)) == (local, remote):
                return found
    return None


def _parsed(text: str) -> Address:
    """The address is written as 32-bit words in the machine's own byte order."""
    words, port = text.split(":")
    packed = b"".join(int(words[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(words), 8))
    return Address.of(ip_address(packed), int(port, 16))
