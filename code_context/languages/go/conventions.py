"""The habits of Go projects and their tools."""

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
from code_context.languages.go.manifests import read_go_manifest

CONVENTIONS = Conventions(
    nicknames=("golang",),
    files=FileConventions(
        source_roots=(SourceRoot(re.compile(r"/(?:internal|pkg)/(?=.*\.go$)"), overrules=("example",)),),
        generated=NOTHING,
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=("main",),
    ),
    imports=ImportConventions(
        library_of=first_match(r"[\w-]+\.[\w.-]+(?:/[\w.-]+){0,2}"),
        shares_package_scope=True,
        imports_whole_folders=True,
    ),
    code=CodeConventions(
        keywords=("func", "type"),
        receiver=re.compile(r"\((?:\w+ +)?\*?(\w+)\)[. ](?=\w)"),
        own_qualifiers=(),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=True,
        base_receiver=re.compile(r"\b[A-Z]\w*[a-z]\.$"),
        exports_unmarked="nothing",
        private_prefixes=(),
        called_by_name=re.compile(
            r"_|init|(?:Unm|M)arshal\w+|(?:Go)?String|Format|Error|Unwrap|Is|As|ServeHTTP|Read|Write|Close"
            r"|Scan|Value|Len|Less|Swap|WriteHeader|Flush|Hijack|RoundTrip|LogValue"
        ),
        accessor=NOTHING,
        plain_decorators=(),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=NOTHING,
        functions=re.compile(r"^(?:Test|Benchmark|Fuzz|Example)"),
        classes=NOTHING,
        marks=NOTHING,
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=NOTHING,
        function_above=re.compile(r"^(\S+)\([^()]*\)$"),
        innermost_last=False,
        headings=re.compile(r"goroutine \d"),
        cause=NOTHING,
        anonymous=re.compile(r"func[0-9]+"),
    ),
    builds=BuildConventions(
        files=(BuildFile("go.mod", "Go module", lambda text: BuildSummary(read_go_manifest(text).direct)),),
        main_functions=("main",),
        starting_paths=NOTHING,
        starting_variables=(),
        toolchain_variables=("GOPATH", "GOROOT", "GOCACHE", "GOMODCACHE"),
        prompt_output={},
    ),
)
