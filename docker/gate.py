"""The GPU container's gate: the daemon does not start until the GPU memory cap is proven.

The entrypoint calls `wait`. scripts/start-mps-v3.sh runs this file in the container, as `gate.py CAP_MIB`:

1. It connects to CUDA, prints "connected" and holds the connection while the script looks for it among MPS's clients.
2. The script answers "confirmed".
3. It proves the cap, and only then opens the gate.

The proof calls the driver, not PyTorch, whose allocator can refuse a request by its own arithmetic.
"""

import ctypes
import json
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path

import psutil

NAME = "code-context-mcp"
OPEN = Path("/tmp/gpu-gate-open")
SHUT_MESSAGE = "The GPU container is waiting for its memory cap to be proven. Run: bash scripts/start-mps-v3.sh"

MIB = 1024 * 1024
# More than the driver rounds an allocation or a limit by.
MARGIN_MIB = 64
# What the machine keeps for itself should the allocation over the cap succeed.
SYSTEM_RESERVE_MIB = 2048

CUDA_ERROR_OUT_OF_MEMORY = 2
CU_DEVICE_ATTRIBUTE_INTEGRATED = 18


class Unproven(Exception):
    pass


class Gpu:
    """A CUDA context on the container's one GPU. It lasts as long as the process."""

    def __init__(self) -> None:
        try:
            self._driver = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise Unproven(f"the container has no CUDA driver ({error})") from None
        self._device, context = ctypes.c_int(), ctypes.c_void_p()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", ctypes.pointer(self._device), 0)
        self._call("cuDevicePrimaryCtxRetain", ctypes.pointer(context), self._device)
        self._call("cuCtxSetCurrent", context)

    def total_mib(self) -> int:
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        self._call("cuMemGetInfo_v2", ctypes.pointer(free), ctypes.pointer(total))
        return total.value // MIB

    def shares_system_memory(self) -> bool:
        integrated = ctypes.c_int()
        self._call("cuDeviceGetAttribute", ctypes.pointer(integrated), CU_DEVICE_ATTRIBUTE_INTEGRATED, self._device)
        return bool(integrated.value)

    def can_allocate(self, mib: int) -> bool:
        """Ask once, and give the memory straight back."""
        address = ctypes.c_uint64()
        size = ctypes.c_size_t(mib * MIB)
        if self._call("cuMemAlloc_v2", ctypes.pointer(address), size, tolerate=CUDA_ERROR_OUT_OF_MEMORY):
            return False
        self._call("cuMemFree_v2", address)
        return True

    def _call(self, function: str, *arguments: object, tolerate: int = 0) -> int:
        status: int = getattr(self._driver, function)(*arguments)
        if status not in (0, tolerate):
            name = ctypes.c_char_p()
            self._driver.cuGetErrorName(status, ctypes.pointer(name))
            raise Unproven(f"{function} failed with {(name.value or b'an unknown error').decode()} ({status})")
        return status


def prove_reported(gpu: Gpu, cap_mib: int) -> None:
    total = gpu.total_mib()
    if not cap_mib - MARGIN_MIB <= total <= cap_mib:
        raise Unproven(f"CUDA reports {total} MiB of GPU memory, not the cap of {cap_mib} MiB")


def prove_enforced(gpu: Gpu, cap_mib: int) -> None:
    over = cap_mib + MARGIN_MIB
    available = psutil.virtual_memory().available // MIB
    if gpu.shares_system_memory() and available < over + SYSTEM_RESERVE_MIB:
        raise Unproven(f"only {available} MiB of system memory is free, too little to test {over} MiB safely")
    # A GPU that is simply full would refuse the larger allocation too.
    if not gpu.can_allocate(cap_mib // 2):
        raise Unproven(f"even half of the {cap_mib} MiB cap cannot be allocated: the GPU is full or the cap too small")
    if gpu.can_allocate(over):
        raise Unproven(f"an allocation of {over} MiB succeeded, so the cap of {cap_mib} MiB is not enforced")


def reveal_gpu() -> None:
    """The image hides the GPU from every process but the proof and the daemon."""
    os.environ.pop("CUDA_VISIBLE_DEVICES", None)


class _ExplainGate(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        # Commands know a daemon by its name and version. So they show this error, and start no daemon of their own.
        error = {"code": "not_ready", "message": SHUT_MESSAGE}
        body = json.dumps({"name": NAME, "version": version(NAME), "error": error}).encode()
        self.send_response(503)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        # Closing a socket with a request's body unread would reset it before the client has the reply.
        self.rfile.read1()

    do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


def wait(host: str, port: int) -> None:
    """Hold the daemon's port, telling every client why, until the gate opens."""
    # A proof is good for one start only: a restarted container has a new cgroup, with no cap.
    OPEN.unlink(missing_ok=True)
    # Run without an init, as PID 1, this process would otherwise ignore `docker stop`.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ThreadingHTTPServer((host, port), _ExplainGate) as server:
        print(SHUT_MESSAGE, file=sys.stderr)
        server.timeout = 0.2
        while not OPEN.exists():
            server.handle_request()


def main(cap_mib: int) -> None:
    reveal_gpu()
    try:
        gpu = Gpu()
        print("connected", flush=True)
        if sys.stdin.readline().strip() != "confirmed":
            raise Unproven("the container is not confirmed as a client of its MPS server")
        prove_reported(gpu, cap_mib)
        prove_enforced(gpu, cap_mib)
    except Unproven as reason:
        sys.exit(f"The gate stays shut: {reason}.")
    OPEN.touch()


if __name__ == "__main__":
    main(int(sys.argv[1]))
