"""Call git so that nothing in a repository, its configuration included, can make it run a program or fetch."""

import functools
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from code_context.errors import InvalidArgument, LimitExceeded
from code_context.platform.programs import find_program
from code_context.processes import environment_without_settings, run_program
from code_context.sources.text import read_if_present

# The first to take configuration from the environment, which is how a repository's own is disarmed.
OLDEST_GIT = (2, 31)
UPGRADE = f"Install git {'.'.join(map(str, OLDEST_GIT))} or newer, and restart the daemon."

_SAFE_CONFIGURATION = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.longPaths": "true",
    "core.quotePath": "false",
    "color.ui": "false",
    "diff.autoRefreshIndex": "false",
    "diff.submodule": "short",
    "gc.auto": "0",
    "log.showSignature": "false",
    "protocol.allow": "never",
    "submodule.recurse": "false",
    # Ownership guards against a stranger's configuration, which the lines above disarm. Containers need this.
    "safe.directory": "*",
}
_SAFE_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# A submodule has filters of its own, so git must not look inside one.
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
_SAFE_FLAGS = {
    **dict.fromkeys(("diff", "diff-index", "diff-tree", "log", "show"), _NO_DRIVERS),
    "blame": ("--no-textconv",),
    "status": ("--ignore-submodules=dirty",),
}
_READ_THE_WORK_TREE = ("blame", "diff", "diff-index", "hash-object", "status")


class Installed(NamedTuple):
    program: str
    version: str
    is_safe: bool


class GitFailed(InvalidArgument):
    pass


class GitTimedOut(LimitExceeded):
    def __init__(self, command: str, seconds: float, output: bytes) -> None:
        super().__init__(f"git {command} took over {seconds:g} s. Ask about less.")
        self.output = output


def git(folder: Path, command: str, *arguments: str, stdin: bytes = b"", timeout: float = 30) -> bytes:
    """Return standard output. Users' text goes after `--end-of-options` or `--`, or inside `--option=text`."""
    configuration = dict(_SAFE_CONFIGURATION)
    if command in _READ_THE_WORK_TREE:
        configuration |= _filters_disarmed(folder)
    environment = {name: value for name, value in environment_without_settings().items() if name[:4] != "GIT_"}
    environment |= {**_SAFE_ENVIRONMENT, "GIT_CONFIG_COUNT": str(len(configuration))}
    for number, (key, value) in enumerate(configuration.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    if not (program := _program()):
        raise GitFailed(f"git is too old to call safely, or not on the daemon's PATH. {UPGRADE}")
    line = [program, "-C", str(folder), "--no-pager", command, *_SAFE_FLAGS.get(command, ()), *arguments]
    try:
        done = run_program(line, stdin, environment, timeout)
    except subprocess.TimeoutExpired as error:
        raise GitTimedOut(command, timeout, error.stdout or b"") from None
    except ValueError:
        raise InvalidArgument("git takes no NUL character in an argument. Remove it.") from None
    if done.returncode:
        raise GitFailed(f"git {command} failed in {folder}: {done.stderr.decode(errors='replace').strip()[:300]}")
    return done.stdout


def names(output: bytes) -> list[str]:
    """Split the output of a command that was given `-z`."""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def work_tree_of(path: Path) -> Path | None:
    """The nearest folder, from `path` upwards, that has a `.git`."""
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


def repository_of(folder: Path) -> Path | None:
    """The git folder that all worktrees of this folder's repository share."""
    found = ask_path(folder, "--git-common-dir") if work_tree_of(folder) else None
    return found and found.resolve()


def in_main_work_tree(folder: Path) -> Path | None:
    """The same folder in the repository's main work tree, if this is in a linked one. Cheap: git is not run."""
    if not (top := work_tree_of(folder)) or not os.path.isfile(top / ".git"):
        return None
    own = top / os.fsdecode(read_if_present(top / ".git")).removeprefix("gitdir:").strip()
    if own.parent.name != "worktrees" or own.parent.parent.name != ".git":
        return None
    return Path(os.path.realpath(own.parents[2])) / folder.relative_to(top)


def superproject_of(work_tree: Path) -> Path | None:
    """The work tree of which this one is a submodule."""
    return ask_path(work_tree, "--show-superproject-working-tree")


def ask_path(folder: Path, *question: str) -> Path | None:
    try:
        answer = os.fsdecode(git(folder, "rev-parse", *question)).removesuffix("\n")
    except GitFailed:
        return None
    return folder / answer if answer else None


def installed_git() -> Installed | None:
    if not (program := find_program("git")):
        return None
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True, check=True, timeout=30).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    return Installed(program, said.strip(), tuple(map(int, re.findall("[0-9]+", said)[:2])) >= OLDEST_GIT)


@functools.cache
def _program() -> str | None:
    found = installed_git()
    return found.program if found and found.is_safe else None


def _filters_disarmed(folder: Path) -> dict[str, str]:
    keys = names(git(folder, "config", "-z", "--list", "--name-only"))
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    return {f"{driver}.{part}": "" for driver in drivers for part in ("clean", "smudge", "process", "required")}
