"""The habits of Swift projects and their tools."""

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
from code_context.languages.swift.manifests import MANIFEST, read_package
from code_context.languages.swift.modules import PLATFORM

_PLACE = r"(?P<path>[^\s():]+\.swift):(?P<line>[0-9]{1,9})"
_OFFSET = r"(?: \+ \d+)?"
# As the runtime prints a crash, as the debugger prints a backtrace, and as Apple's crash reports have it.
_FRAMES = (
    re.compile(rf"^\s*\d+\s+(?:\[\w+\] )*(?:0x\w+ )?(?P<function>\S.{{0,500}}?){_OFFSET} in \S+ at {_PLACE}"),
    re.compile(rf"frame #\d+: (?:0x\w+ )?[^`]{{1,200}}`(?P<function>.{{1,500}}?) at {_PLACE}"),
    re.compile(rf"^\s*\d+\s.{{1,100}}?\s0x\w+ (?P<function>.{{1,500}}?){_OFFSET} \({_PLACE}\)"),
)
_FUNCTION = re.compile(r"(\w+)(?:<[^(]*>)?(?:\(|\.(?:getter|setter|modify|didset|willset)\b)")


def _read_frame(line: str) -> StackFrame | None:
    frame = next(filter(None, (each.search(line) for each in _FRAMES)), None) if ".swift:" in line else None
    if frame is None:
        return None
    function = _FUNCTION.search(frame["function"].rpartition(" in ")[2])
    return StackFrame(frame["path"], int(frame["line"]), function[1] if function else None)


def _summarize(text: str) -> BuildSummary:
    package = read_package(text)
    starts = [
        DeclaredStart(f"command {it.name}", it.name, [f"{it.folders[0]}/{name}.swift" for name in ("main", it.name)])
        for it in package.targets
        if it.is_executable
    ]
    return BuildSummary([each.name for each in package.dependencies if not each.path], starts)


CONVENTIONS = Conventions(
    nicknames=(),
    files=FileConventions(
        source_roots=(SourceRoot(re.compile(r"/Sources/\w+/(?=.*\.swift$)"), overrules=("example", "test")),),
        generated=re.compile(r"\+Generated\.swift$"),
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=(),
    ),
    imports=ImportConventions(
        library_of=lambda module: "" if module in PLATFORM else module,
        shares_package_scope=True,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("func", "class", "struct", "enum", "protocol", "actor", "typealias"),
        receiver=NOTHING,
        own_qualifiers=("self", "Self"),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=False,
        base_receiver=re.compile(r"\bsuper\.$"),
        exports_unmarked="nothing",
        private_prefixes=("_",),
        called_by_name=re.compile(
            r"init|deinit|subscript|callAsFunction|dynamicallyCall|wrappedValue|projectedValue|CodingKeys|package"
            r"|appendInterpolation|build(?:Block|PartialBlock|Expression|Optional|Either|Array|FinalResult)"
        ),
        accessor=NOTHING,
        plain_decorators=("available", "discardableResult", "inlinable", "inline", "MainActor", "ViewBuilder"),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"/[\w ]+Tests/.*\.swift$|[a-z0-9](?:Tests|TestCase|Spec)\.swift$"),
        functions=re.compile(r"^test"),
        classes=re.compile(r"(?:Tests?|TestCase|Spec)$"),
        marks=re.compile(r"^(?:Test|Suite)$"),
        stand_beside_code=False,
        failed=re.compile(r"^(?:Test Case '(?=\w+\.\w+' failed)|✘ Test (?=\w+\(.*\) failed))([\w.]+)"),
        failure_lines=re.compile(r"recorded an issue"),
    ),
    traces=TraceConventions(
        read_frame=_read_frame,
        function_beside=NOTHING,
        function_above=NOTHING,
        innermost_last=False,
        headings=re.compile(r"Thread \d+.* [Cc]rashed:"),
        cause=NOTHING,
        anonymous=NOTHING,
    ),
    builds=BuildConventions(
        files=(BuildFile(MANIFEST, "SwiftPM", _summarize), BuildFile("project.pbxproj", "Xcode")),
        main_functions=("main",),
        starting_paths=re.compile(r"/main\.swift$"),
        starting_variables=(),
        toolchain_variables=("DEVELOPER_DIR", "SDKROOT", "TOOLCHAINS", "SWIFTLY_HOME_DIR"),
        prompt_output={"NSUnbufferedIO": "YES"},
    ),
)
