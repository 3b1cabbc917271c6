"""Which folders can be projects, what they are called, and which project a path belongs to."""

import contextlib
import os
import re
from collections.abc import Collection
from itertools import count
from pathlib import Path

from code_context import limits
from code_context.errors import Forbidden, InvalidArgument, LimitExceeded, NotFound
from code_context.platform.places import HOLD_HOMES, SYSTEM_FOLDERS, native_path
from code_context.platform.spelling import true_path
from code_context.settings import Settings
from code_context.sources import reasons
from code_context.sources.exclusions import exclusions_at
from code_context.sources.git import superproject_of, work_tree_of
from code_context.sources.selection import left_out_above

LONGEST_ID = 100
_NOT_IN_AN_ID = re.compile(r"[:/\\*\x00-\x1f\x7f]|^[~\s]|\s$")
# Under a home folder, these hold programs' settings and credentials, at any depth.
_SETTINGS_FOLDERS = (
    *(".config", ".local/share", ".local/state", "Library", "AppData", ".docker", ".azure", ".oci", ".terraform.d"),
    *(".codex", ".claude", ".gemini", ".cursor", ".codeium", ".pi", ".mozilla", ".password-store", ".pulumi"),
)
# Within `Library`, these are where synchronised folders are kept.
_DOCUMENT_FOLDERS = ("Library/CloudStorage", "Library/Mobile Documents")


def is_path(name: str) -> bool:
    return name.startswith("~") or Path(native_path(name)).is_absolute()


def real_path(text: str) -> Path:
    if len(text) > limits.PATH_CHARACTERS:
        raise LimitExceeded(f"A path can have {limits.PATH_CHARACTERS} characters at most.")
    if "\0" in text or not is_path(text):
        raise InvalidArgument(
            f"{text!r} is not an absolute path. The daemon has no working folder: give the whole path."
        )
    return true_path(os.path.expanduser(text))  # noqa: PTH111 - it leaves an unknown user as it is.


def check_root(root: Path, settings: Settings) -> None:
    if settings.projects_root and not root.is_relative_to(settings.projects_root):
        raise Forbidden(
            f"{root} is outside {settings.projects_root}. Move it there, or change CODE_CONTEXT_PROJECTS_ROOT."
        )
    if not os.path.lexists(root):
        raise NotFound(f"{root} does not exist on the daemon's machine. Check the path.")
    if not os.path.isdir(root):
        raise InvalidArgument(f"{root} is a file. Register the folder that holds the project.")
    if reason := _unfit(root, settings):
        raise InvalidArgument(f"{root} cannot be a project: it is {reason}. Register one project's own folder.")
    # This refuses an excluded folder. A mistake in a configuration is for the project's status to report.
    with contextlib.suppress(InvalidArgument):
        exclusions_at(root)


def check_inside(root: Path, folder: Path, settings: Settings) -> None:
    """A folder that its project leaves out must not be answered for by that project."""
    if found := left_out_above(root, folder, settings.home):
        holder, reason = found
        is_kept_out = reason in (reasons.EXCLUDED, reasons.SECRET, reasons.OWN_DATA, reasons.VERSION_CONTROL)
        remedy = "Ask about another folder." if is_kept_out else f"To search {folder}, call register_project with it."
        raise NotFound(f"{folder} is no part of the project {root}, which leaves out {holder}/ ({reason}). {remedy}")


def holds_credentials(root: Path) -> bool:
    """Programs keep their logins in hidden folders of the home folder. A repository inside one is a project, though."""
    if reasons.is_secret(f"{root.as_posix()}/any"):
        return True
    homes = {true_path(Path.home()), *(folder for folder in root.parents if folder.parent in HOLD_HOMES)}
    if any(root.is_relative_to(home / name) for home in homes for name in _DOCUMENT_FOLDERS):
        return False
    holders = [home / name for home in homes for name in _SETTINGS_FOLDERS]
    holders += [Path(named) for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME") if (named := os.environ.get(variable))]
    if holder := next((each for each in map(os.path.realpath, holders) if root.is_relative_to(each)), None):
        work_tree = work_tree_of(root)
        return not (work_tree and Path(holder) in work_tree.parents)
    return root.parent in homes and root.name.startswith(".") and work_tree_of(root) != root


def check_id(project_id: str) -> None:
    if not 0 < len(project_id) <= LONGEST_ID or _NOT_IN_AN_ID.search(project_id):
        raise InvalidArgument(
            f"A project id has 1 to {LONGEST_ID} characters, without ':', '/', '\\' or '*', "
            "and neither starts with '~' nor has a space at either end. Choose another."
        )


def free_id(root: Path, taken: Collection[str]) -> str:
    name = _NOT_IN_AN_ID.sub("-", root.name[: LONGEST_ID - 10])
    return next(each for number in count(1) if (each := name if number == 1 else f"{name}-{number}") not in taken)


def owning_root(path: Path, registered: Collection[Path]) -> Path | None:
    """The deepest registered root that holds `path`, or else its git work tree, whichever is nearer."""
    while True:
        work_tree = work_tree_of(path)
        for folder in (path, *path.parents):
            if folder in registered:
                return folder
            if folder == work_tree:
                break
        if not work_tree or not superproject_of(work_tree):
            return work_tree
        path = work_tree.parent


def _unfit(root: Path, settings: Settings) -> str | None:
    if root == root.parent:
        return "the root of the file system"
    if true_path(Path.home()).is_relative_to(root) or root in HOLD_HOMES or root.parent in HOLD_HOMES:
        return "a home folder, or holds one"
    if root.is_relative_to(settings.home):
        return reasons.OWN_DATA
    if any(root.is_relative_to(folder) for folder in SYSTEM_FOLDERS):
        return "a system folder"
    if not reasons.VERSION_CONTROL_FOLDERS.isdisjoint(root.parts):
        return reasons.VERSION_CONTROL
    return "a folder of programs' settings or credentials" if holds_credentials(root) else None
