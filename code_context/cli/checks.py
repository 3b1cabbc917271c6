"""What `doctor` looks at. No check starts the daemon, downloads anything or changes a file."""

import errno
import os
import shutil
import socket
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

from code_context import __version__
from code_context.cli.api import Api, Json
from code_context.cli.findings import Finding
from code_context.cli.setup import checks as setup_checks
from code_context.cli.setup.clients import TOKEN_VARIABLE
from code_context.embedding.devices import choose_device
from code_context.embedding.local import REQUIRED_PACKAGES
from code_context.embedding.models import ModelShelf
from code_context.errors import CodeContextError
from code_context.installation import NO_FAISS, Installation, has_faiss
from code_context.languages.catalogue import LANGUAGES
from code_context.languages.plain import OPTIONAL_GRAMMARS
from code_context.parsing.scanning import Scanning
from code_context.parsing.trees import INSTALL_EXTRA, Unreadable, has_extra, load_grammar
from code_context.platform.private_files import is_anothers
from code_context.platform.programs import as_typed
from code_context.platform.watcher import WATCH_LIMIT_FILE
from code_context.server.access import owner_needs_token
from code_context.settings import PREFIX, Settings, is_loopback
from code_context.sources.git import UPGRADE, installed_git
from code_context.store.registry import DAMAGED_NAME

_LOW_DISK_BYTES = 500 * 1024 * 1024
_FEW_WATCHES = 32_768
_RESTART = "`code-context stop`, then `code-context serve --detach`"
_MORE_WATCHES = "Run `sudo sysctl fs.inotify.max_user_watches=524288`, and put that in /etc/sysctl.d/ to keep it."


Findings = Iterator[Finding]


def _port(settings: Settings, api: Api | None) -> Findings:
    if api and (version := api.version()) != __version__:
        yield Finding("warning", f"the daemon at {api.url} is {version}, not {__version__}", f"Restart it: {_RESTART}.")
    elif api:
        yield Finding("ok", f"the daemon answers at {api.url}")
    elif not (is_loopback(settings.host) or settings.token or settings.allow_remote):
        yield Finding("failure", f"{settings.host} is not loopback, and there is no token", f"Set {TOKEN_VARIABLE}.")
    elif problem := _cannot_listen(settings):
        yield Finding("failure", problem, f"Free that address, or set {PREFIX}HOST and {PREFIX}PORT to another.")
    else:
        remedy = "Clients that use HTTP need it: run `code-context serve --detach`."
        yield Finding("warning", f"{settings.port} is free, and the daemon is not running", remedy)


def _access(settings: Settings, api: Api | None) -> Findings:
    if api:
        api.call("list_projects", {"limit": 1})
    if api.wants_token() if api else owner_needs_token(settings):
        yield Finding("ok", "every client needs the token")
    elif settings.allow_remote:
        yield Finding("ok", f"no token is needed, and {PREFIX}ALLOW_REMOTE lets any user in")
    else:
        yield Finding("ok", "your clients need no token")


def _cannot_listen(settings: Settings) -> str | None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            return f"cannot listen on {settings.host}:{settings.port}: {error.strerror}"
        holder = "the daemon of another data folder" if Api(settings.url).version() else "another program"
        return f"{settings.port} is taken by {holder}"
    return None


def _data_folder(settings: Settings, _api: Api | None) -> Findings:
    home = settings.home
    nearest = next(folder for folder in (home, *home.parents) if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.R_OK | os.W_OK | os.X_OK)):
        yield Finding("failure", f"{nearest} is not a folder that you can write", f"Set {PREFIX}HOME to one that is.")
    elif nearest == home and is_anothers(home):
        yield Finding("failure", f"{home} belongs to another user", f"Set {PREFIX}HOME to a folder of your own.")
    elif (damaged := home / DAMAGED_NAME).exists():
        remedy = f"Register any that you miss again, or restore a backup. Then delete {damaged}."
        yield Finding("warning", "the list of projects was damaged, and has started afresh", remedy)
    elif (free := shutil.disk_usage(nearest).free) < _LOW_DISK_BYTES:
        yield Finding("failure", f"{home} has only {free >> 20} MB free", f"Free some space, or set {PREFIX}HOME.")
    else:
        yield Finding("ok", f"{home}{'' if nearest == home else ' (not made yet)'}, {free / 1e9:.0f} GB free")


def _git(_settings: Settings, _api: Api | None) -> Findings:
    if not (found := installed_git()):
        yield Finding("failure", "not on PATH, so history, changes and tracked files are unknown", UPGRADE)
    else:
        yield Finding("ok", found.version) if found.is_safe else Finding("failure", found.version, UPGRADE)


def _grammars(_settings: Settings, _api: Api | None) -> Findings:
    broken, missing = {}, []
    for name, language in LANGUAGES.items():
        if isinstance(language.syntax, Scanning):
            continue
        try:
            load_grammar(language.syntax.grammar)
        except Unreadable:
            missing.append(name)
        except (ImportError, AttributeError, LookupError, ValueError):
            broken[name] = language.syntax.grammar.module.replace("_", "-")
    if broken:
        remedy = f"Reinstall code-context-mcp, which brings the right {', '.join(sorted(set(broken.values())))}."
        yield Finding("failure", f"cannot load {', '.join(broken)}", remedy)
    elif has_extra():
        yield Finding("ok", f"{len(LANGUAGES)} with symbols, and {len(OPTIONAL_GRAMMARS)} more for chunks")
    else:
        plain = ", ".join([*missing, "rarer languages"])
        detail = f"{len(LANGUAGES) - len(missing)} with symbols; read as plain text: {plain}"
        yield Finding("warning", detail, f"To read them, {INSTALL_EXTRA}.")


def _model(settings: Settings, _api: Api | None) -> Findings:
    shelf = ModelShelf(settings.home, settings.model)
    if settings.embedder == "hash":
        yield Finding("warning", "the hash embedder is for tests, and knows no meaning", f"Unset {PREFIX}EMBEDDER.")
    elif settings.embedder == "none":
        yield Finding("ok", "switched off: search uses no vectors")
    elif not has_faiss():
        yield Finding("warning", NO_FAISS, "Reinstall once the system is upgraded, or use the container.")
    elif settings.embedder == "openai":
        yield _endpoint(settings)
    elif (note := Installation().note()) and note.stage == "installing":
        yield Finding("ok", f"its libraries are being installed: {note.text}")
    elif note and not _has_local_model_packages():
        remedy = f"To do without, set {PREFIX}EMBEDDER=none."
        yield Finding("failure" if note.stage == "failed" else "warning", note.text, remedy)
    elif not _has_local_model_packages():
        remedy = f'Run `pip install "code-context-mcp[embedding]"`, or set {PREFIX}EMBEDDER=none.'
        yield Finding("failure", "its packages are not installed, so search uses no vectors", remedy)
    elif files := shelf.find():
        yield Finding("ok", f"{files.name} is in {files.folder}")
    elif Path(shelf.model).is_absolute():
        yield Finding("failure", f"{shelf.model} holds no model", f"Set {PREFIX}MODEL to a folder or a hub name.")
    else:
        remedy = "Run `code-context index --wait` in a project, which downloads it unless it is cached."
        yield Finding("warning", f"{shelf.model} has not been used yet", remedy)


def _endpoint(settings: Settings) -> Finding:
    from code_context.embedding.backend import EmbeddingFailed
    from code_context.embedding.remote import RemoteBackend

    backend = RemoteBackend(settings)
    try:
        width = backend.embed_query("doctor").shape[1]
    except EmbeddingFailed as failure:
        return Finding(
            "failure", str(failure), f"Check {PREFIX}EMBEDDING_URL, {PREFIX}EMBEDDING_KEY and {PREFIX}MODEL."
        )
    finally:
        backend.close()
    return Finding("ok", f"the server gives vectors of {width} dimensions from {settings.model}")


def _device(settings: Settings, _api: Api | None) -> Findings:
    if settings.embedder != "local" or not _has_local_model_packages():
        yield Finding("ok", "no model runs on this machine")
        return
    device = choose_device(settings.device)
    if device == "cpu":
        yield Finding("ok", "cpu")
    elif not _torch_has(device):
        remedy = f"Install a PyTorch and a driver for it, or set {PREFIX}DEVICE=cpu."
        yield Finding("failure", f"PyTorch finds no {device} device", remedy)
    elif settings.device == "auto":
        yield Finding("ok", f"{device} under `serve`; a daemon that a command starts needs {PREFIX}DEVICE={device}")
    else:
        yield Finding("ok", device)


def _has_local_model_packages() -> bool:
    return all(map(find_spec, REQUIRED_PACKAGES))


def _torch_has(device: str) -> bool:
    import torch

    kind, _, number = device.partition(":")
    return bool(torch.backends.mps.is_available() if kind == "mps" else int(number or 0) < torch.cuda.device_count())


def _watches(settings: Settings, _api: Api | None, limit: Path = WATCH_LIMIT_FILE) -> Findings:
    if not settings.watch or not limit.exists():
        yield Finding("ok", "not used: each answer compares the project's files with its index")
    elif (count := int(limit.read_text("utf-8"))) < _FEW_WATCHES:
        yield Finding("warning", f"inotify allows {count:,}, so large projects answer more slowly", _MORE_WATCHES)
    else:
        yield Finding("ok", f"inotify allows {count:,}")


def _indexes(_settings: Settings, api: Api | None) -> Findings:
    if not api:
        yield Finding("warning", "not checked, since the daemon is not running", "Start it, and run doctor again.")
    elif projects := api.projects():
        for project in projects:
            yield from _index(api, project)
    else:
        yield Finding("ok", "no projects yet")


def _index(api: Api, project: Json) -> Findings:
    name, question = project["project_id"], {"project_id": project["project_id"]}
    chosen = f"--project {as_typed([name])}"
    if not project["available"]:
        remedy = f"Plug its disk in, or run `code-context remove {chosen}`."
        yield Finding("warning", f"{name}: {project['path']} is gone", remedy)
        return
    # Checking either would mean waiting for a whole index.
    if project["state"] in ("not_started", "indexing"):
        yield Finding("ok", f"{name}: {project['state'].replace('_', ' ')}")
        return
    try:
        checked = api.call("check_index", question)
        problems = checked["problems"]
        status = {} if problems else api.call("get_index_status", question | {"limit": 1})
    except CodeContextError as error:
        yield Finding("failure", f"{name}: {error}", f"Then run `code-context index --force {chosen}`.")
        return
    if problems and not checked.get("repairable", True):
        remedy = "No repair mends this. Do as it says, and run doctor again."
        yield Finding("failure", f"{name}: {' '.join(problems)}", remedy)
    elif problems:
        remedy = f"""Run `code-context call check_index '{{"repair": true}}' {chosen}`."""
        yield Finding("failure", f"{name}: {' '.join(problems)}", remedy)
    elif status["vectors"]["state"] == "failed":
        remedy = f"Then run `code-context index --wait {chosen}`."
        yield Finding("failure", f"{name}: no vectors. {status['vectors']['detail']}", remedy)
    elif "inotify" in status["freshness"]:
        yield Finding("warning", f"{name}: {status['freshness']}", _MORE_WATCHES)
    else:
        yield Finding("ok", f"{name}: {status['files']:,} files, vectors {status['vectors']['state']}")


CHECKS: dict[str, Callable[[Settings, Api | None], Findings]] = {
    "port": _port,
    "access": _access,
    "data folder": _data_folder,
    "git": _git,
    "grammars": _grammars,
    "model": _model,
    "device": _device,
    "watches": _watches,
    "index": _indexes,
    "clients": setup_checks.clients,
    "hooks": setup_checks.hooks,
    "login": setup_checks.at_login,
}
