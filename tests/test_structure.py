"""Rules about the source that the import contracts in pyproject.toml cannot state."""

import ast
import re
import tomllib
from collections import defaultdict
from pathlib import Path

import grimp
import networkx
import pytest

import code_context
from code_context.languages.catalogue import LANGUAGES

PACKAGE = Path(code_context.__file__).parent


@pytest.fixture(scope="module")
def nodes():
    """Every syntax node, after the path of its module."""
    return [
        (path.relative_to(PACKAGE).as_posix(), node)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    ]


def test_no_language_is_named_outside_languages_and_frameworks(nodes):
    # Short words, such as "c" and "rb", are also modes for opening files. They count where they are compared.
    names = {name for each in LANGUAGES.values() for name in (each.name, *each.conventions.nicknames)}
    suffixes = [suffix for each in LANGUAGES.values() for suffix in each.file_names]
    suffixes.remove(".gradle")  # It is also the name of a folder that is skipped.
    is_suffix = re.compile(rf"\*?(?:{'|'.join(map(re.escape, suffixes))})").fullmatch
    compared = {part for _, node in nodes if isinstance(node, ast.Compare) for part in ast.walk(node)}
    found = [
        f"{path}:{node.lineno} {node.value}"
        for path, node in nodes
        if not path.startswith(("languages/", "frameworks/")) and isinstance(node, ast.Constant)
        if isinstance(node.value, str)
        if is_suffix(node.value) or (node.value in names and (len(node.value) > 2 or node in compared))
    ]
    assert found == []


def test_every_language_package_is_under_the_import_rule():
    contracts = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    protected = {module for each in contracts for module in each.get("protected_modules", ())}
    assert protected == {f"code_context.languages.{it.parent.name}" for it in PACKAGE.glob("languages/*/__init__.py")}


def test_no_modules_import_each_other_even_through_a_package():
    """The contract compares siblings, so it misses a circle that runs through an `__init__.py`."""
    imports = grimp.build_graph("code_context", cache_dir=None)
    graph = networkx.DiGraph({it: imports.find_modules_directly_imported_by(it) for it in imports.modules})
    assert [group for group in networkx.strongly_connected_components(graph) if len(group) > 1] == []


def test_a_public_class_name_is_used_once(nodes):
    paths = defaultdict(list)
    for path, node in nodes:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            paths[node.name].append(path)
    assert {name: found for name, found in paths.items() if len(found) > 1} == {}


# Names that some system lacks, or that mean something else there.
_SYSTEM_MODULES = {"fcntl", "msvcrt", "_winapi", "winreg", "resource", "select", "selectors", "pwd", "grp", "ctypes"}
_SYSTEM_MODULES |= {"platform", "inotify_simple", "pywintypes", "termios", "plistlib"}
_SYSTEM_NAMES = re.compile(
    r"""sys\.platform | shutil\.which | signal\.SIG(?!INT$|_).* | psutil\.(WINDOWS|MACOS|LINUX|POSIX)
      | os\.(name|uname|fork|kill|killpg|setsid|nice|[gs]etpriority|sched_.*|gete?[ug]id|f?chown|fchmod|statvfs|symlink)
      | os\.O_(?!RDONLY|WRONLY|CREAT|EXCL).* | .*\.(symlink_to|st_ctime|st_ctime_ns|st_birthtime|st_uid|st_gid)
      | \w*dir_fd | start_new_session | process_group | preexec_fn | creationflags""",
    re.VERBOSE,
)


def _depends_on_the_system(node):
    match node:
        case ast.Import(names):
            return any(it.name in _SYSTEM_MODULES or it.name.startswith("win32") for it in names)
        case ast.ImportFrom(module):
            return module in _SYSTEM_MODULES or module.startswith("code_context.platform.windows")
        case ast.Attribute(owner, name):
            return _SYSTEM_NAMES.fullmatch(f"{getattr(owner, 'id', '')}.{name}")
        case ast.keyword(str(name)):
            return _SYSTEM_NAMES.fullmatch(name)
    return False


def test_what_differs_between_systems_is_in_the_platform_package(nodes):
    outside = [(path, node) for path, node in nodes if not path.startswith("platform/")]
    assert [f"{path}:{node.lineno}" for path, node in outside if _depends_on_the_system(node)] == []


def test_text_files_name_their_encoding(nodes):
    """On Windows it is otherwise a legacy code page."""
    found = [
        f"{path}:{node.lineno}"
        for path, node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("read_text", "write_text")
        if not path.startswith("platform/") and "utf-8" not in ast.unparse(node)
    ]
    assert found == []
