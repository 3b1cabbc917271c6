"""The habits of C projects and their tools."""

import re

from code_context.languages.build_files import BuildFile
from code_context.languages.conventions import (
    NOTHING,
    BuildConventions,
    CodeConventions,
    Conventions,
    FileConventions,
    ImportConventions,
    TestConventions,
    TraceConventions,
    first_match,
)

_HEADER = first_match(r"\w[\w.:+-]*")


CONVENTIONS = Conventions(
    nicknames=(),
    files=FileConventions(
        source_roots=(),
        # Where CMake tries out the compiler on programs of its own, also for Android's builds.
        generated=re.compile(r"/(?:CMakeFiles|\.cxx|\.externalNativeBuild)/"),
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=("main",),
    ),
    imports=ImportConventions(
        library_of=lambda specifier: _HEADER(specifier.strip('<>"')),
        shares_package_scope=False,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("struct", "enum"),
        receiver=NOTHING,
        own_qualifiers=(),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=False,
        base_receiver=NOTHING,
        exports_unmarked="functions",
        private_prefixes=(),
        called_by_name=re.compile(r"__\w+|_start|w?WinMain|wmain|DllMain"),
        accessor=NOTHING,
        plain_decorators=(),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=re.compile(r"(?<!\w)(\w{3,}+) ?## ?\w"),
    ),
    tests=TestConventions(
        paths=NOTHING,
        functions=re.compile(r"^[Tt]est"),
        classes=NOTHING,
        marks=NOTHING,
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=re.compile(r"^\s*#[0-9]+ +(?:0x\w+ in )?([\w:~]+) "),
        function_above=NOTHING,
        innermost_last=False,
        headings=NOTHING,
        cause=NOTHING,
        anonymous=NOTHING,
    ),
    builds=BuildConventions(
        files=(
            BuildFile("CMakeLists.txt", "CMake"),
            BuildFile("meson.build", "Meson"),
            BuildFile("configure.ac", "Autotools"),
        ),
        main_functions=("main",),
        starting_paths=NOTHING,
        starting_variables=(),
        toolchain_variables=("CC", "CXX", "PKG_CONFIG_PATH", "SDKROOT", "DEVELOPER_DIR"),
        prompt_output={},
    ),
)
