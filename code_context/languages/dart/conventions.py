"""The habits of Dart and Flutter projects and their tools."""

import re

from code_context.languages.build_files import BuildFile, BuildSummary, DeclaredStart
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
from code_context.languages.dart.packages import PUBSPEC, package_uri
from code_context.languages.javascript.manifests import read_yaml, strings, table

_PLACE = r"(?:file://)?(?P<path>(?:package:)?[^\s():]+(?::/[^\s():]+)?\.dart)"
# As the VM prints a frame, and as `package:stack_trace` does in the reports of tests.
_FRAMES = (
    re.compile(rf"#\d+\s+(?P<function>[^(]+?) \({_PLACE}(?::(?P<line>\d{{1,9}})(?::\d+)?)?\)"),
    re.compile(rf"^\s*{_PLACE} (?P<line>\d{{1,9}}):\d+\s+(?P<function>\S.*)"),
)
_CLOSURE = re.compile(r"\.<(?:anonymous closure|fn)>")


def _read_frame(line: str) -> StackFrame | None:
    match = next(filter(None, (each.search(line) for each in _FRAMES)), None) if ".dart" in line else None
    if match is None:
        return None
    uri = package_uri(match["path"])
    path = f"{uri.package}/{uri.path}" if uri else match["path"]
    return StackFrame(path, int(match["line"]) if match["line"] else None, _CLOSURE.sub("", match["function"]))


def _library_of(uri: str) -> str:
    in_package = package_uri(uri)
    return in_package.package if in_package else ""


def _summarize(text: str) -> BuildSummary:
    pubspec = read_yaml(text)
    starts = []
    for command, script in table(pubspec.get("executables")).items():
        path = f"bin/{next(strings(script), '') or command}.dart"
        starts.append(DeclaredStart(f"command {command}", path, [path], "main"))
    description = " ".join(next(strings(pubspec.get("description")), "").split())
    return BuildSummary(list(table(pubspec.get("dependencies"))), starts, description)


CONVENTIONS = Conventions(
    nicknames=("flutter",),
    files=FileConventions(
        source_roots=(SourceRoot(re.compile(r"/lib/(?=.*\.dart$)"), overrules=("example",)),),
        generated=re.compile(r"\.(?:freezed|gr|gen|mocks|mapper|chopper|drift|pb(?:enum|grpc|json|server))\.dart$"),
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=("main",),
    ),
    imports=ImportConventions(library_of=_library_of, shares_package_scope=False, imports_whole_folders=False),
    code=CodeConventions(
        keywords=("class", "enum", "mixin", "extension", "typedef", "factory"),
        receiver=NOTHING,
        own_qualifiers=("this",),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=False,
        base_receiver=re.compile(r"\bsuper\.$"),
        exports_unmarked="nothing",
        private_prefixes=("_",),
        called_by_name=re.compile(r"operator\b.*|call|toString|hashCode|noSuchMethod|toJson"),
        accessor=NOTHING,
        plain_decorators=(
            *("Deprecated", "deprecated", "protected", "immutable", "internal", "visibleForTesting", "mustCallSuper"),
            *("nonVirtual", "useResult"),
        ),
        extension_signature=re.compile(r"^extension (?!type )"),
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"/(?:integration_test|test_driver)/.*\.dart$"),
        functions=NOTHING,
        classes=NOTHING,
        marks=NOTHING,
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=re.compile(r" \[E\]$"),
    ),
    traces=TraceConventions(
        read_frame=_read_frame,
        function_beside=NOTHING,
        function_above=NOTHING,
        innermost_last=False,
        headings=re.compile(r"<asynchronous suspension>|=+ asynchronous gap|When the exception was thrown, this was"),
        cause=NOTHING,
        anonymous=NOTHING,
    ),
    builds=BuildConventions(
        files=(BuildFile(PUBSPEC, "pub", _summarize),),
        main_functions=("main",),
        starting_paths=NOTHING,
        starting_variables=(),
        toolchain_variables=("PUB_CACHE", "FLUTTER_ROOT"),
        prompt_output={},
    ),
)
