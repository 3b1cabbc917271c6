"""The program that a client runs after an agent's edit or shell command: `python -m code_context.cli.hook FILE`.

It hands the event to the daemon and prints the answer. Whatever goes wrong, it prints nothing and succeeds. Agents wait
for it, so it loads little, and its time counts from its start. `setup` writes FILE, which says where the daemon is.
"""

import contextlib
import json
import os
import socket
import sys
import time

_ROUTE = "/api/v1/hook"
# Copies of whole files, which the daemon has no use for.
_BULKY = ("content", "originalFile", "structuredPatch", "old_string", "new_string", "oldString", "newString", "edits")


def _answer(link_file: str, event: bytes, started: float) -> bytes:
    with open(link_file, "rb") as file:  # noqa: PTH123
        link = json.load(file)
    deadline = started + link["seconds"]
    with socket.create_connection((link["host"], link["port"]), max(deadline - time.monotonic(), 0.01)) as daemon:
        from code_context.platform.socket_owners import is_held_by_another_user

        if not link["trusts_anyone"] and is_held_by_another_user(daemon):
            return b""
        body = json.dumps(json.loads(event, object_hook=_lightened), ensure_ascii=False).encode(errors="replace")
        head = [f"POST {_ROUTE} HTTP/1.0", f"Host: {link['authority']}", f"Authorization: Bearer {link['token']}"]
        head += ["Content-Type: application/json", f"Content-Length: {len(body)}", "", ""]
        daemon.sendall("\r\n".join(head).encode() + body)
        reply = b""
        while True:
            daemon.settimeout(max(deadline - time.monotonic(), 0.01))
            if not (part := daemon.recv(4096)):
                break
            reply += part
    answer = reply.partition(b"\r\n\r\n")[2]
    return json.dumps({"hookSpecificOutput": json.loads(answer)["hookSpecificOutput"]}).encode()


def _lightened(members: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in members.items() if name not in _BULKY}


if __name__ == "__main__":
    with contextlib.suppress(Exception):
        # The interpreter's start is processor time that has passed already.
        _started = time.monotonic() - time.process_time()
        os.write(1, _answer(sys.argv[1], sys.stdin.buffer.read(), _started))
    os._exit(0)
