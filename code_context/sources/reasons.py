"""Why a file or folder is left out of the index, and the names that always are."""

import re
from pathlib import PurePosixPath

from code_context import limits

SECRET = "may hold secrets"
LOCK_FILE = "lock file"
BINARY = "binary"
TOO_LARGE = f"larger than {limits.FILE_BYTES >> 20} MB"
LINK = "symbolic link"
SPECIAL = "not a regular file"
BAD_NAME = "name is not valid UTF-8"
IGNORED = "ignored by git"
EXCLUDED = "excluded by .code-context.toml"
DEPENDENCIES = "dependency or cache folder"
NESTED_REPOSITORY = "another repository or worktree"
OWN_DATA = "the daemon's data folder"
VERSION_CONTROL = "version control data"
SPARSE = "outside the sparse checkout"
EMPTY_SUBMODULE = "submodule not checked out"

VERSION_CONTROL_FOLDERS = frozenset({".git", ".hg", ".svn", ".jj"})
# A folder that holds one of these is a virtual environment, whatever it is called.
ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})
CACHE_MARKER = "CACHEDIR.TAG"

_DEPENDENCY_FOLDERS = frozenset({"node_modules", ".venv"})
# With git, the ignore rules decide about these. `build`, `bin` and `out` are absent: they often hold source.
_DEPENDENCY_FOLDERS_WITHOUT_GIT = frozenset(
    {
        *("__pycache__", "__pypackages__", "site-packages", ".eggs", ".tox", ".nox", ".ipynb_checkpoints"),
        *(".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".cache", ".gradle", ".terraform"),
        *("bower_components", "jspm_packages", ".yarn", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".turbo"),
        *(".parcel-cache", ".dart_tool", ".bundle", "Pods"),
    }
)
# What a package manager leaves in a `vendor` folder that it filled.
VENDOR_MARKERS = frozenset({"modules.txt", "autoload.php", "bundle"})

_SECRET_FOLDERS = frozenset({".ssh", ".gnupg", ".aws", ".kube"})
_SECRET_NAME = re.compile(
    r"""\.env([.-].*)? (?<!\.example)(?<!\.sample)(?<!\.template)(?<!\.dist)(?<!-example)(?<!-sample)
      | .*\.env | \.envrc | id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?(\.(bak|old))?
      | .*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)
      | [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.htpasswd | \.git-credentials | \.dockercfg
      | \.?(credentials|secrets?)\.(json|ya?ml|toml|ini) | (client_secret|service[-_]account).*\.json""",
    re.VERBOSE,
)
# Only a file that starts with the header: code and docs that mention it are kept.
_PRIVATE_KEY = re.compile(r"\A\s*-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----")
_LOCK_NAME = re.compile(r".*\.(lock|lockb|lockfile)|.*[-.]lock\.(json|ya?ml|hcl)|npm-shrinkwrap\.json|go(\.work)?\.sum")
_BINARY_SUFFIXES = frozenset(
    """.png .jpg .jpeg .gif .bmp .ico .webp .tif .tiff .pdf .woff .woff2 .ttf .otf .eot .mp3 .mp4 .wav .ogg .mov .webm
    .zip .gz .tgz .bz2 .xz .zst .7z .tar .jar .whl .so .dylib .dll .exe .o .a .class .pyc .wasm .mo .sqlite3
    .safetensors .onnx .npy .parquet""".split()  # noqa: SIM905
)


def for_file_name(name: str) -> str | None:
    name = name.lower()
    if _SECRET_NAME.fullmatch(name):
        return SECRET
    if _LOCK_NAME.fullmatch(name):
        return LOCK_FILE
    return BINARY if name[name.rfind(".") :] in _BINARY_SUFFIXES else None


def for_folder_name(name: str, has_git: bool) -> str | None:
    if name in _SECRET_FOLDERS:
        return SECRET
    if name in _DEPENDENCY_FOLDERS or (not has_git and name in _DEPENDENCY_FOLDERS_WITHOUT_GIT):
        return DEPENDENCIES
    return None


def for_text(text: str) -> str | None:
    return SECRET if _PRIVATE_KEY.match(text) else None


def is_secret(path: str) -> bool:
    """By name alone, so it also serves for paths that exist only in history."""
    parts = PurePosixPath(path)
    return for_file_name(parts.name) == SECRET or not _SECRET_FOLDERS.isdisjoint(parts.parts)


def unreadable(error: OSError) -> str:
    return f"unreadable: {error.strerror}"
