"""Sockets that really belong to another user. Only root can make them."""

import contextlib
import os
import socket
import sys

import pytest

STRANGER = 4321
needs_root = pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="it acts as another user")


def can_use_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


needs_ipv6 = pytest.mark.skipif(not can_use_ipv6(), reason="this machine has no IPv6 loopback")


def socket_of(uid, host):
    """Made by a child process that has become that user, and handed back."""
    ours, theirs = socket.socketpair()
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with ours, theirs:
        if not (child := os.fork()):
            try:
                os.setuid(uid)
                made = socket.socket(family)
                socket.send_fds(theirs, [b"."], [made.fileno()])
            finally:
                os._exit(0)
        theirs.close()
        _, (descriptor,), _, _ = socket.recv_fds(ours, 1, 1)
        os.waitpid(child, 0)
    return socket.socket(fileno=descriptor)
