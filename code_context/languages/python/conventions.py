"""The habits of Python projects and their tools."""

import re
import sys
import tomllib

from code_context.languages.build_files import BuildFile, BuildSummary, DeclaredStart, dependencies_matching
from code_context.languages.conventions import (
    NOTHING,
    BuildConventions,
    CodeConventions,
    Conventions,
    FileConventions,
    ImportConventions,
    SourceRoot,
    StackFrame,
    TestConventions,
    TraceConventions,
)

_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*")
_TOP_PACKAGE = re.compile(r"(?!(?:_typeshed|__main__)\b)\w+")
_TRACEBACK_FRAME = re.compile(r'File "(?P<path>[^"]+)"(?:, line (?P<line>[0-9]{1,9}))?(?:,? in (?P<function>\S+))?')
_PYTEST_FRAME = re.compile(r"^\s*(?P<path>\S+\.py):(?P<line>[0-9]{1,9}):(?: in (?P<function>\S+)| \w*$|$)")
# Without `src`, a package stands at the top, unless the name there is one that gathers projects or documents.
_FLAT_PACKAGE = re.compile(
    r"""^/(?!(?:docs?|python|packages|libs?|sdks?|bindings|clients?|plugins|projects|contrib|tools|scripts)/)
        [a-z_]\w*/(?=(?:\w+/)*(?:example|sample|demo)s?/.*\.pyi?$)""",
    re.VERBOSE,
)


def _library_of(specifier: str) -> str:
    match = _TOP_PACKAGE.match(specifier)
    return match[0] if match and match[0] not in sys.stdlib_module_names else ""


def _read_frame(line: str) -> StackFrame | None:
    match = _TRACEBACK_FRAME.search(line) or _PYTEST_FRAME.search(line)
    if not match:
        return None
    function = match["function"] or ""
    number = int(match["line"]) if match["line"] else None
    return StackFrame(match["path"], number, None if function.startswith("<module") else function)


def _pyproject(text: str) -> BuildSummary:
    data = tomllib.loads(text)
    project = data.get("project") or data.get("tool", {}).get("poetry", {})
    groups = [*project.get("optional-dependencies", {}).values(), *data.get("dependency-groups", {}).values()]
    required = [*project.get("dependencies", ()), *(each for group in groups for each in group)]
    return BuildSummary(
        [match[0] for each in required if isinstance(each, str) and (match := _REQUIREMENT.match(each))],
        [_command(name, str(target)) for name, target in project.get("scripts", {}).items()],
        str(project.get("description", "")),
    )


def _command(name: str, target: str) -> DeclaredStart:
    module, _, function = target.partition(":")
    stem = module.replace(".", "/")
    paths = [f"{root}{stem}{ending}" for root in ("", "src/") for ending in (".py", "/__init__.py")]
    return DeclaredStart(f"command {name}", target, paths, function)


CONVENTIONS = Conventions(
    nicknames=("py",),
    files=FileConventions(
        source_roots=(
            SourceRoot(re.compile(r"/src/(?=.*\.pyi?$)"), overrules=("example",)),
            SourceRoot(_FLAT_PACKAGE, overrules=("example",)),
        ),
        generated=re.compile(r"_pb2(?:_grpc)?\.\w+$"),
        declaration_suffixes=(".pyi",),
        folder_stems=("__init__",),
        root_stems=(),
    ),
    imports=ImportConventions(
        library_of=_library_of,
        shares_package_scope=False,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("async", "def", "class", "type"),
        receiver=NOTHING,
        own_qualifiers=("self",),
        docstring_quotes='"""',
        constructor_names=("__init__",),
        needs_receiver=True,
        base_receiver=re.compile(r"(?:\bsuper\(.*\)|\b[A-Z]\w*[a-z])\.$"),
        exports_unmarked="members",
        private_prefixes=("_",),
        called_by_name=re.compile(r"__\w+__|_[a-z]\w*[a-z]_"),
        accessor=NOTHING,
        plain_decorators=(
            *("staticmethod", "classmethod", "property", "cached_property"),
            *("cache", "lru_cache", "dataclass", "contextmanager"),
        ),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"/(?:test_[^/]*|tests|conftest)\.py$"),
        functions=re.compile(r"^test"),
        classes=re.compile(r"^Test|(?:Tests?|TestCase|Spec)$"),
        marks=NOTHING,
        stand_beside_code=False,
        failed=re.compile(r"^(?:FAILED|ERROR) (\S+\.py::[\w:]+)"),
        failure_lines=re.compile(r'\bTraceback|^E |^>   |^_{3,} \w|", line [0-9]'),
    ),
    traces=TraceConventions(
        read_frame=_read_frame,
        function_beside=NOTHING,
        function_above=NOTHING,
        innermost_last=True,
        headings=re.compile(r"Traceback \(most|During handling of|The above exception"),
        cause=NOTHING,
        anonymous=re.compile(r"module|locals|lambda|listcomp|genexpr"),
    ),
    builds=BuildConventions(
        files=(
            BuildFile("pyproject.toml", "Python package", _pyproject),
            BuildFile("setup.py", "setuptools", dependencies_matching(r"""["']([A-Za-z][\w.-]*) ?[<>=~]=""")),
            BuildFile("requirements.txt", "pip", dependencies_matching(r"^[A-Za-z][\w.-]*")),
            BuildFile("Pipfile", "Pipenv", dependencies_matching(r"^[A-Za-z][\w.-]*")),
            BuildFile("tox.ini", "tox"),
        ),
        main_functions=("main",),
        starting_paths=re.compile(r"/(?:__main__|manage)\.py$"),
        starting_variables=("application",),
        toolchain_variables=("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT"),
        prompt_output={"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
    ),
)
