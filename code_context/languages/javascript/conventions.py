"""The habits of JavaScript projects and their tools."""

import json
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
    TestConventions,
    TraceConventions,
    first_match,
)


def _package_json(text: str) -> BuildSummary:
    data = json.loads(text)
    commands = data.get("bin", {})
    if not isinstance(commands, dict):
        commands = {data.get("name", ""): commands}
    starts = [(f"command {name}", target) for name, target in commands.items()]
    starts += [("package entry", data.get("main")), ("npm start", data.get("scripts", {}).get("start"))]
    tables = ("dependencies", "peerDependencies", "devDependencies")
    return BuildSummary(
        [str(name) for table in tables for name in data.get(table, ())],
        [DeclaredStart(what, target, target.split()) for what, target in starts if isinstance(target, str)],
        str(data.get("description", "")),
    )


CONVENTIONS = Conventions(
    nicknames=("js", "jsx"),
    files=FileConventions(
        source_roots=(
            SourceRoot(re.compile(r"/(?:src|app|lib)/(?=.*\.(?:[cm]?[jt]sx?|vue|svelte)$)"), overrules=("example",)),
        ),
        generated=re.compile(r"[.-]min\.js$"),
        declaration_suffixes=(),
        folder_stems=("index",),
        root_stems=("main",),
    ),
    imports=ImportConventions(
        library_of=first_match(r"(?!node:)(?:@[\w.-]+/)?\w[\w.:+-]*"),
        shares_package_scope=False,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("export", "async", "function", "class"),
        receiver=NOTHING,
        own_qualifiers=("this", "prototype"),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=True,
        base_receiver=re.compile(r"(?:\bsuper|\b[A-Z]\w*[a-z])\.$"),
        exports_unmarked="members",
        private_prefixes=("_", "#"),
        called_by_name=re.compile(r"__\w+|toString|toJSON|valueOf|then|next|return|throw|handleEvent"),
        accessor=NOTHING,
        plain_decorators=(),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"/(?:__tests__|__mocks__)/"),
        functions=re.compile(r"^[Tt]est"),
        classes=re.compile(r"(?:Tests?|TestCase|Spec)$"),
        marks=re.compile(r"[Tt]est$"),
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=re.compile(r"^\s*at (?:async |new )?([\w$.<>`]+)(?: \[as \w+\])? ?\("),
        function_above=NOTHING,
        innermost_last=False,
        headings=NOTHING,
        cause=NOTHING,
        anonymous=re.compile(r"anonymous"),
    ),
    builds=BuildConventions(
        files=(
            BuildFile("package.json", "npm package", _package_json),
            BuildFile("pnpm-workspace.yaml", "pnpm workspace"),
            BuildFile("deno.json", "Deno"),
        ),
        main_functions=("main",),
        starting_paths=NOTHING,
        starting_variables=(),
        toolchain_variables=("NVM_DIR", "PNPM_HOME", "VOLTA_HOME"),
        prompt_output={},
    ),
)
