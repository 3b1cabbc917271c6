"""Run the daemon: claim the data folder and the port, serve, and stop cleanly."""

import asyncio
import contextlib
import errno
import logging
import os
import socket
import sys
import threading
import time
from logging.handlers import RotatingFileHandler

import uvicorn

from code_context.errors import Conflict, Forbidden, InvalidArgument
from code_context.platform.private_files import make_private_folder
from code_context.platform.resources import allow_open_files, share_heaps
from code_context.platform.stopping import when_asked_to_stop
from code_context.server.app import build_app
from code_context.server.events import Events
from code_context.server.instance import LOG_NAME, claim, unusable_home
from code_context.server.runner import Runner
from code_context.settings import Settings, is_loopback
from code_context.tools.call import Services

log = logging.getLogger(__name__)

_HOUSEKEEPING_SECONDS = 30
_COLLECTING_SECONDS = 3600
_LAST_CALLS_SECONDS = 1
_LOG_BYTES = 2 * 1024 * 1024
_OPEN_FILES = 8192


class _Server(uvicorn.Server):
    def __init__(self, services: Services) -> None:
        self._runner = Runner()
        self._events = Events(services.projects, self._runner.calls)
        config = uvicorn.Config(
            build_app(services, self._runner, self._events),
            log_config=None,
            access_log=False,
            ws="none",
            # Windows's default loop stops accepting for good once a client hangs up before it is accepted.
            loop="asyncio:SelectorEventLoop",
            timeout_graceful_shutdown=_LAST_CALLS_SECONDS + 1,
            # The guard judges by the connection's address, which no header may stand in for.
            proxy_headers=False,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._events.close()
        asyncio.get_running_loop().call_later(_LAST_CALLS_SECONDS, self._runner.interrupt)
        await super().shutdown(sockets)


def serve(settings: Settings) -> None:
    """Return once `stop` or Ctrl-C has been handled."""
    if not (is_loopback(settings.host) or settings.token or settings.allow_remote):
        raise Forbidden(
            f"Listening on {settings.host} would let anyone who can reach it read your code. "
            "Set CODE_CONTEXT_TOKEN, or CODE_CONTEXT_ALLOW_REMOTE=1 if something else guards the port."
        )
    _enter_data_folder(settings)
    with claim(settings.home, settings.url), _listen(settings) as listener:
        _start_log(settings)
        _tune_process()
        with contextlib.closing(Services(settings)) as services:
            server = _Server(services)
            # uvicorn raises the signal again when it is done, which by default would skip our own clean-up.
            when_asked_to_stop(lambda: setattr(server, "should_exit", True))
            stopping = threading.Event()
            threading.Thread(target=_keep_house, args=(services, stopping), daemon=True).start()
            log.info("Serving MCP at %s/mcp, with data in %s", settings.url, settings.home)
            server.run([listener])
            stopping.set()
        log.info("Stopped")


def _enter_data_folder(settings: Settings) -> None:
    try:
        make_private_folder(settings.home)
        os.chdir(settings.home)
    except OSError as error:
        raise unusable_home(settings.home, error) from None


def _listen(settings: Settings) -> socket.socket:
    """Connections queue from here on, so a client that comes early is kept waiting, never turned away."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Conflict(f"Port {settings.port} is taken. End what holds it, or set CODE_CONTEXT_PORT.") from None
        raise InvalidArgument(f"Cannot listen: {error}. Check CODE_CONTEXT_HOST and CODE_CONTEXT_PORT.") from None
    # Connections inherit this. Without it, a reply sent in two parts waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _start_log(settings: Settings) -> None:
    file = RotatingFileHandler(settings.home / LOG_NAME, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=[logging.StreamHandler(), file])
    logging.getLogger("code_context").setLevel(logging.INFO)


def _tune_process() -> None:
    # SQLite takes the interpreter's lock anew for every row; at the default 5 ms a busy thread starves the others.
    sys.setswitchinterval(0.0005)
    share_heaps()
    # A search of `*` opens every project's index.
    allow_open_files(_OPEN_FILES)


def _keep_house(services: Services, stopping: threading.Event) -> None:
    projects = services.projects
    projects.resume()
    collect_at = 0.0
    while True:
        try:
            projects.remove_deleted()
            if time.monotonic() >= collect_at:
                collect_at = time.monotonic() + _COLLECTING_SECONDS
                services.workspace.tidy([project.root for project in projects.all()])
                projects.collect_garbage()
        except Exception:
            log.exception("Collecting unused data failed")
        if stopping.wait(_HOUSEKEEPING_SECONDS):
            return
