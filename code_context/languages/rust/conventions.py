"""The habits of Rust projects and their tools."""

import re

from code_context.languages.build_files import BuildFile, BuildSummary
from code_context.languages.conventions import (
    NOTHING,
    BuildConventions,
    CodeConventions,
    Conventions,
    FileConventions,
    ImportConventions,
    SourceRoot,
    TestConventions,
    TraceConventions,
    first_match,
)
from code_context.languages.rust.manifests import read_cargo_manifest


def _cargo_toml(text: str) -> BuildSummary:
    manifest = read_cargo_manifest(text)
    required = [*manifest.dependencies, *(manifest.workspace.dependencies if manifest.workspace else ())]
    description = manifest.package.description if manifest.package else ""
    return BuildSummary(required, description=description if isinstance(description, str) else "")


CONVENTIONS = Conventions(
    nicknames=("rs",),
    files=FileConventions(
        source_roots=(SourceRoot(re.compile(r"/src/(?=.*\.rs$)"), overrules=("example",)),),
        generated=NOTHING,
        declaration_suffixes=(),
        folder_stems=("mod",),
        root_stems=("lib", "main"),
    ),
    imports=ImportConventions(
        library_of=first_match(r"(?!(?:crate|self|super|std|core|alloc)\b)[a-z_]\w*"),
        shares_package_scope=False,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("pub", "async", "fn", "struct", "enum", "trait", "type"),
        receiver=NOTHING,
        own_qualifiers=("crate", "self"),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=True,
        base_receiver=re.compile(r"::$"),
        exports_unmarked="nothing",
        private_prefixes=(),
        called_by_name=re.compile(r"_|__\w+"),
        accessor=NOTHING,
        plain_decorators=("inline", "derive", "must_use"),
        extension_signature=NOTHING,
        implementing_signature=re.compile(r" for "),
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"/tests\.rs$"),
        functions=re.compile(r"^test"),
        classes=NOTHING,
        marks=re.compile(r"test$"),
        stand_beside_code=True,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=NOTHING,
        function_above=re.compile(r"^\s*[0-9]+: +(?:0x\w+ - )?(.+?)(?:::h[0-9a-f]{16})?$"),
        innermost_last=False,
        headings=re.compile(r"[Ss]tack backtrace:"),
        cause=NOTHING,
        anonymous=re.compile(r"closure"),
    ),
    builds=BuildConventions(
        files=(BuildFile("Cargo.toml", "Cargo", _cargo_toml),),
        main_functions=("main",),
        starting_paths=NOTHING,
        starting_variables=(),
        toolchain_variables=("CARGO_HOME", "RUSTUP_HOME"),
        prompt_output={},
    ),
)
