"""The habits of Java projects and their tools."""

import re

from code_context.languages.build_files import BuildFile, dependencies_matching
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
    first_match,
)

_FRAME = re.compile(r"\bat (?:\S*/)?(?P<function>[\w$.<>]+)\((?P<path>[\w$]+\.(?!sc)\w+):(?P<line>[0-9]{1,9})\)")
# A source set's folder says what all below it is for.
_SOURCE_SET = re.compile(r"/src/(?:main|\w+Main)/(?:java|kotlin|scala|groovy)/")
_REVERSED_DOMAIN = re.compile(r"/(?:com|org|net|io)/(?=examples?/|.*\.(?:java|kt)$)")


def _read_frame(line: str) -> StackFrame | None:
    """A frame names only its file, so the package gives the folders. Scala reads its own."""
    match = _FRAME.search(line)
    if not match:
        return None
    *holders, method = match["function"].split(".")
    path = "/".join([*holders[:-1], match["path"]])
    return StackFrame(path, int(match["line"]), method.removeprefix("lambda$").split("$")[0])


CONVENTIONS = Conventions(
    nicknames=(),
    files=FileConventions(
        source_roots=(
            SourceRoot(_SOURCE_SET, overrules=("example", "test", "vendored")),
            SourceRoot(_REVERSED_DOMAIN, overrules=("example",)),
        ),
        generated=NOTHING,
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=(),
    ),
    imports=ImportConventions(
        library_of=first_match(r"(?!(?:javax?|kotlin)\b)(?:(?:com|org|io|net)\.\w+\.|\w+\.)?\w+"),
        shares_package_scope=True,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("class", "interface", "enum"),
        receiver=NOTHING,
        own_qualifiers=("this",),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=False,
        base_receiver=re.compile(r"(?:\bsuper\.|::|\b[A-Z]\w*[a-z]\.)$"),
        exports_unmarked="nothing",
        private_prefixes=(),
        called_by_name=re.compile(
            r"toString|equals|hashCode|finalize|clone|(?:read|write)(?:Object|Resolve|Replace)|readObjectNoData"
            r"|serialVersionUID|serialPersistentFields|premain|agentmain"
        ),
        accessor=re.compile(r"(?:get|set|is)([A-Z]\w*)"),
        plain_decorators=("Deprecated", "SuppressWarnings"),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"[a-z0-9](?:Tests?|Spec)\.(?:java|kt|scala)$"),
        functions=re.compile(r"^test"),
        classes=re.compile(r"(?:Tests?|TestCase|Spec)$"),
        marks=re.compile(r"Test$"),
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=_read_frame,
        function_beside=NOTHING,
        function_above=NOTHING,
        innermost_last=False,
        headings=NOTHING,
        cause=re.compile(r"Caused by"),
        anonymous=re.compile(r"lambda"),
    ),
    builds=BuildConventions(
        files=(
            BuildFile("pom.xml", "Maven", dependencies_matching(r"<groupId>([^<]+)")),
            BuildFile("build.gradle", "Gradle", dependencies_matching(r"""["']([a-z][\w-]*\.[\w.-]+)[:"']""")),
            BuildFile("build.gradle.kts", "Gradle", dependencies_matching(r'"([a-z][\w-]*\.[\w.-]+)[:"]')),
        ),
        main_functions=("main",),
        starting_paths=NOTHING,
        starting_variables=(),
        toolchain_variables=("JAVA_HOME", "MAVEN_HOME", "GRADLE_USER_HOME", "ANDROID_HOME"),
        prompt_output={},
    ),
)
