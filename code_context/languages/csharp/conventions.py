"""The habits of C# projects and their tools."""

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
    TestConventions,
    TraceConventions,
    first_match,
)

# A project's folders are its namespaces, which start with a capital. The project itself may be one of samples.
_PROJECT = re.compile(r"(?:/src|^)/[A-Z][\w.]*/(?=(?:[A-Z][\w.]*/)*[^/]*\.cs$)")


CONVENTIONS = Conventions(
    nicknames=("c#", "c_sharp", "cs"),
    files=FileConventions(
        source_roots=(SourceRoot(_PROJECT, overrules=("example", "vendored")),),
        generated=NOTHING,
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=(),
    ),
    imports=ImportConventions(
        library_of=first_match(r"(?!(?:System)\b)(?:(?:com|org|io|net)\.\w+\.|\w+\.)?\w+"),
        shares_package_scope=True,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=("async", "class", "struct", "interface", "enum"),
        receiver=NOTHING,
        own_qualifiers=("this",),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=False,
        base_receiver=re.compile(r"(?:\bbase|\b[A-Z]\w*[a-z])\.$"),
        exports_unmarked="nothing",
        private_prefixes=(),
        called_by_name=re.compile(
            r"operator\b.*|this|Dispose(?:Async)?|Get(?:Async)?Enumerator|MoveNext(?:Async)?|Current|Deconstruct"
            r"|GetAwaiter|GetResult|IsCompleted|Add|ToString|Equals|GetHashCode|ShouldSerialize\w+"
        ),
        accessor=NOTHING,
        plain_decorators=("Obsolete",),
        extension_signature=re.compile(r"\(this "),
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=re.compile(r"/[\w.]+\.Tests?/|[a-z0-9](?:Tests?|Spec)\.cs$"),
        functions=re.compile(r"^Test"),
        classes=re.compile(r"(?:Tests?|TestCase|Spec)$"),
        marks=re.compile(r"(?:Test|Fact|Theory|TestMethod|TestCase)$"),
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=re.compile(r"^\s*at ([\w.<>`]+) ?\("),
        function_above=NOTHING,
        innermost_last=False,
        headings=NOTHING,
        cause=NOTHING,
        anonymous=NOTHING,
    ),
    builds=BuildConventions(
        files=(BuildFile(".csproj", ".NET", dependencies_matching(r'(?:Sdk|PackageReference Include)="([^"]+)')),),
        main_functions=("Main",),
        starting_paths=re.compile(r"/Program\.cs$"),
        starting_variables=(),
        toolchain_variables=("DOTNET_ROOT",),
        prompt_output={},
    ),
)
