"""The languages that are searched, but have no symbols: their suffixes and whole file names, in lower case."""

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
)

# The `languages` extra has a grammar for each of these, under the same name.
OPTIONAL_GRAMMARS = {
    "clojure": ".clj .cljs .cljc",
    "cmake": ".cmake cmakelists.txt",
    "elm": ".elm",
    "erlang": ".erl .hrl",
    "fortran": ".f90 .f95 .f03",
    "fsharp": ".fs .fsx",
    "haskell": ".hs",
    "julia": ".jl",
    "matlab": "",  # See `is_matlab`.
    "nix": ".nix",
    "ocaml": ".ml",
    "perl": ".pl .pm",
    "r": ".r",
    "solidity": ".sol",
}
READ_AS_TEXT = {
    "css": ".css .scss .sass .less",
    "dockerfile": "dockerfile containerfile .dockerfile",
    "gettext": ".po .pot",
    "html": ".html .htm",
    "ini": ".ini .cfg .properties",
    "json": ".json .jsonc .json5",
    "make": "makefile gnumakefile .mk",
    "markdown": ".md .markdown .mdx",
    "rst": ".rst",
    "toml": ".toml",
    "xml": ".xml .xsd .csproj",
    "yaml": ".yaml .yml",
}
INTERPRETERS = {"perl": "perl"}
NICKNAMES = {"md": "markdown"}

_OBJC_SIGNS = re.compile(
    r"^[ \t]*(?:#[ \t]*(?:import|include|define|if|pragma)|@(?:interface|implementation|protocol|import)\b|/[/*])"
    r"|\) ?\{$",
    re.MULTILINE,
)


def is_matlab(path: str, text: str) -> bool:
    """It shares its suffix with Objective-C, of which hardly a file lacks an import, a class or a C comment."""
    return path.endswith(".m") and bool(text.strip()) and not _OBJC_SIGNS.search(text)


# What holds for all of them.
CONVENTIONS = Conventions(
    nicknames=(),
    files=FileConventions(
        source_roots=(),
        generated=re.compile(r"[.-]min\.css$"),
        declaration_suffixes=(),
        folder_stems=(),
        root_stems=(),
    ),
    imports=ImportConventions(
        library_of=lambda _specifier: "",
        shares_package_scope=False,
        imports_whole_folders=False,
    ),
    code=CodeConventions(
        keywords=(),
        receiver=NOTHING,
        own_qualifiers=(),
        docstring_quotes="",
        constructor_names=(),
        needs_receiver=False,
        base_receiver=NOTHING,
        exports_unmarked="nothing",
        private_prefixes=(),
        called_by_name=NOTHING,
        accessor=NOTHING,
        plain_decorators=(),
        extension_signature=NOTHING,
        implementing_signature=NOTHING,
        pasted_prefix=NOTHING,
    ),
    tests=TestConventions(
        paths=NOTHING,
        functions=NOTHING,
        classes=NOTHING,
        marks=NOTHING,
        stand_beside_code=False,
        failed=NOTHING,
        failure_lines=NOTHING,
    ),
    traces=TraceConventions(
        read_frame=None,
        function_beside=NOTHING,
        function_above=NOTHING,
        innermost_last=False,
        headings=NOTHING,
        cause=NOTHING,
        anonymous=NOTHING,
    ),
    builds=BuildConventions(
        files=(
            BuildFile("Makefile", "Make"),
            BuildFile("MODULE.bazel", "Bazel"),
            BuildFile("Dockerfile", "Docker"),
            BuildFile("compose.yaml", "Compose"),
            BuildFile("docker-compose.yml", "Compose"),
        ),
        main_functions=(),
        starting_paths=NOTHING,
        starting_variables=(),
        toolchain_variables=(),
        prompt_output={},
    ),
)
