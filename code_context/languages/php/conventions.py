"""The habits of PHP projects and their tools."""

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

# Autoloaded folders are namespaces, which start with a capital.
_AUTOLOADED = re.compile(r"/(?:src|app|lib)/(?=(?:[A-Z]\w*/)*[^/]*\.php$)")


def _composer_json(text: str) -> BuildSummary:
    data = json.loads(text)
    return BuildSummary(
        [str(name) for table in ("require", "require-dev") for name in data.get(table, ())],
        [DeclaredStart("command", str(target), [str(target)]) for target in data.get("bin", ())],
        str(data.get("description", "")),
    )


CONVENTIONS = Conventions(
    nicknames=(),
    files=FileConventions(
        source_roots=(SourceRoot(_AUTOLOADED, overrules=("example", "vendored")),),
        generated=NOTHING,
        declaration_suffixes=(),
        folder_stems=("index",),
        root_stems=(),
    ),
    imports=ImportConventions(
        library_of=first_match(r"\w+"),
        shares_package_scope=True,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("function", "class", "interface", "trait", "enum"),
        receiver=NOTHING,
        own_qualifiers=("self", "this"),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=True,
        base_receiver=re.compile(r"::$"),
        exports_unmarked="members",
        private_prefixes=("_",),
        called_by_name=re.compile(r"__\w+"),
        accessor=re.compile(r"[gs]et(\w+)Attribute|(?:get|set|is|has|scope)([A-Z]\w*)"),
        plain_decorators=("Deprecated",),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"[a-z0-9](?:Tests?|Spec)\.php$"),
        functions=re.compile(r"^test"),
        classes=re.compile(r"(?:Tests?|TestCase|Spec)$"),
        marks=re.compile(r"Test$"),
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=NOTHING,
        function_above=NOTHING,
        innermost_last=False,
        headings=re.compile(r"[Ss]tack trace:"),
        cause=NOTHING,
        anonymous=re.compile(r"closure"),
    ),
    builds=BuildConventions(
        files=(BuildFile("composer.json", "Composer", _composer_json),),
        main_functions=("main",),
        starting_paths=re.compile(r"/public/index\.php$"),
        starting_variables=(),
        toolchain_variables=(),
        prompt_output={},
    ),
)
