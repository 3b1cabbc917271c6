"""Why a file or folder is left out of the index, and the names that always are."""

import re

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
        *(".parcel-cache", ".dart_tool", ".bundle", "Pods", ".build"),
    }
)
# What a package manager leaves in a `vendor` folder that it filled.
VENDOR_MARKERS = frozenset({"modules.txt", "autoload.php", "bundle"})

_SECRET_FOLDERS = frozenset({".ssh", ".gnupg", ".aws", ".kube"})
# Files that are secret as a whole, whatever they hold. In any other, secret values are masked by their content.
_SECRET_NAME = re.compile(
    r"""\.env(rc)?([._-].*)? | .*\.env(\.local)? | \.dev\.vars | id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?
      | .*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfvars\.json|tfstate)
      | [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.htpasswd | \.git-credentials | \.dockercfg
      | \.vault[-_](token|pass\w*)(\.txt)?""",
    re.VERBOSE,
)
# What editors and people add to the name of a copy.
_COPY_MARKS = re.compile(r"^#|([~#]|\.(bak|backup|old|orig|save|sw[op]|tmp|~?\d{1,12})| copy( \d)?| \(\d\)){1,4}$")
# An environment's file that is meant to be read, or code that only has such a name.
_FOR_READERS = re.compile(
    r"(^|[._-])(example|sample|template|tmpl|tpl|dist|schema)s?([._-]|$)|\.([cm]?[jt]s|py|rb|php|go|md)$"
)
# Only a file that starts with the header: code and docs that mention it are kept.
_PRIVATE_KEY = re.compile(r"\A\s*-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----")
_LOCK_NAME = re.compile(
    r""".*\.(lock|lockb|lockfile) | .*\.lock\.(json|hcl) | \.?(package|pnpm|conda)-lock\.(json|ya?ml)
      | npm-shrinkwrap\.json | go(\.work)?\.sum""",
    re.VERBOSE,
)
# These are not even opened. A suffix that some language has for source too is left to the content.
_BINARY_SUFFIXES = frozenset(
    """.png .jpg .jpeg .gif .bmp .ico .webp .tif .tiff .pdf .woff .woff2 .ttf .otf .eot .mp3 .mp4 .wav .ogg .mov .webm
    .zip .gz .tgz .bz2 .xz .zst .7z .tar .jar .whl .so .dylib .dll .exe .o .a .class .pyc .wasm .sqlite3
    .safetensors .onnx .npy .parquet""".split()  # noqa: SIM905
)


def for_file_name(name: str) -> str | None:
    name = name.lower()
    original = _COPY_MARKS.sub("", name)
    if _SECRET_NAME.fullmatch(original) and not (".env" in original and _FOR_READERS.search(original)):
        return SECRET
    if _LOCK_NAME.fullmatch(name):
        return LOCK_FILE
    return BINARY if name[name.rfind(".") :] in _BINARY_SUFFIXES else None


def for_folder_name(name: str, has_git: bool) -> str | None:
    if name.lower() in _SECRET_FOLDERS:
        return SECRET
    if name in _DEPENDENCY_FOLDERS or (not has_git and name in _DEPENDENCY_FOLDERS_WITHOUT_GIT):
        return DEPENDENCIES
    return None


def for_text(text: str) -> str | None:
    return SECRET if _PRIVATE_KEY.match(text) else None


def is_secret(path: str) -> bool:
    """By name alone, so it also serves for paths that exist only in history."""
    names = [name for name in path.lower().split("/") if name not in ("", ".")] or [""]
    return for_file_name(names[-1]) == SECRET or not _SECRET_FOLDERS.isdisjoint(names)


def unreadable(error: OSError) -> str:
    return f"unreadable: {error.strerror}"
