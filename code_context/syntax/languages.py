"""Which language a file is written in, and what we can read of it."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Grammar:
    """A language with symbols and references."""

    module: str
    queries: tuple[str, ...]  # Files in queries/. Where two patterns match one name, the first wins.
    walker: str  # The module in walkers/, and its class.
    wrappers: frozenset[str] = frozenset()  # Nodes around a definition that belong to it, such as `export`.
    loader: str = "language"


_SCRIPT_WRAPPERS = frozenset(
    {"export_statement", "lexical_declaration", "variable_declaration", "expression_statement", "ambient_declaration"}
)
_TYPESCRIPT = ("tree_sitter_typescript", ("typescript", "ecmascript"), "typescript.TypeScriptWalker", _SCRIPT_WRAPPERS)

GRAMMARS = {
    "python": Grammar("tree_sitter_python", ("python",), "python.PythonWalker", frozenset({"decorated_definition"})),
    "javascript": Grammar(
        "tree_sitter_javascript", ("javascript", "ecmascript"), "javascript.JavaScriptWalker", _SCRIPT_WRAPPERS
    ),
    "typescript": Grammar(*_TYPESCRIPT, "language_typescript"),
    "tsx": Grammar(*_TYPESCRIPT, "language_tsx"),
    "java": Grammar("tree_sitter_java", ("java",), "java.JavaWalker"),
    "go": Grammar(
        "tree_sitter_go",
        ("go",),
        "go.GoWalker",
        frozenset({"type_declaration", "const_declaration", "var_declaration"}),
    ),
    "rust": Grammar("tree_sitter_rust", ("rust",), "rust.RustWalker"),
    "c": Grammar("tree_sitter_c", ("c",), "c.CWalker"),
    "cpp": Grammar("tree_sitter_cpp", ("cpp", "c"), "c.CWalker", frozenset({"template_declaration"})),
    "csharp": Grammar("tree_sitter_c_sharp", ("csharp",), "csharp.CSharpWalker"),
    "php": Grammar("tree_sitter_php", ("php",), "php.PhpWalker", loader="language_php"),
    "ruby": Grammar("tree_sitter_ruby", ("ruby",), "ruby.RubyWalker"),
    "kotlin": Grammar("tree_sitter_kotlin", ("kotlin",), "kotlin.KotlinWalker"),
}

# Each language's suffixes, and whole file names. All are compared in lower case.
_WITH_SYMBOLS = {
    "python": ".py .pyi .pyw",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "java": ".java",
    "go": ".go",
    "rust": ".rs",
    "c": ".c .h",
    "cpp": ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .inl .tpp .cu .cuh",
    "csharp": ".cs .csx",
    "php": ".php .phtml",
    "ruby": ".rb .rake .gemspec .ru gemfile rakefile",
    "kotlin": ".kt .kts",
}
# The `languages` extra has a grammar for each of these, under the same name.
_WITH_OPTIONAL_GRAMMAR = {
    "bash": ".sh .bash .zsh",
    "clojure": ".clj .cljs .cljc",
    "cmake": ".cmake cmakelists.txt",
    "dart": ".dart",
    "elixir": ".ex .exs",
    "elm": ".elm",
    "erlang": ".erl .hrl",
    "fortran": ".f90 .f95 .f03",
    "fsharp": ".fs .fsx",
    "groovy": ".groovy .gradle",
    "haskell": ".hs",
    "hcl": ".hcl .tf",
    "julia": ".jl",
    "lua": ".lua",
    "nix": ".nix",
    "objc": ".m .mm",
    "ocaml": ".ml",
    "perl": ".pl .pm",
    "powershell": ".ps1 .psm1",
    "proto": ".proto",
    "r": ".r",
    "scala": ".scala .sc",
    "solidity": ".sol",
    "swift": ".swift",
    "zig": ".zig",
}
_READ_AS_TEXT = {
    "css": ".css .scss .sass .less",
    "dockerfile": "dockerfile containerfile .dockerfile",
    "gettext": ".po .pot",
    "graphql": ".graphql .gql",
    "html": ".html .htm",
    "ini": ".ini .cfg .properties",
    "json": ".json .jsonc .json5",
    "make": "makefile gnumakefile .mk",
    "markdown": ".md .markdown .mdx",
    "rst": ".rst",
    "sql": ".sql",
    "svelte": ".svelte",
    "toml": ".toml",
    "vue": ".vue",
    "xml": ".xml .xsd .csproj",
    "yaml": ".yaml .yml",
}
OPTIONAL_GRAMMARS = frozenset(_WITH_OPTIONAL_GRAMMAR)

_BY_NAME = {
    name: language
    for table in (_WITH_SYMBOLS, _WITH_OPTIONAL_GRAMMAR, _READ_AS_TEXT)
    for language, names in table.items()
    for name in names.split()
}
_BY_INTERPRETER = {
    "python": "python",
    "node": "javascript",
    "deno": "typescript",
    "ruby": "ruby",
    "php": "php",
    "perl": "perl",
    "lua": "lua",
    "sh": "bash",
    "bash": "bash",
    "zsh": "bash",
}
_SHEBANG = re.compile(rf"#!.{{0,100}}?[/ ]({'|'.join(_BY_INTERPRETER)})[\d.]*(?:\s|$)")
_CPP_ONLY = re.compile(
    r"^[ \t]*(?:class \w[\w ]*(?:[:{;]|$)|namespace(?: [\w:]+)? ?(?:\{|$)|template ?<|(?:public|private):|using \w+ )",
    re.MULTILINE,
)


def language_of(path: str, text: str = "") -> str:
    """Name the language by the file's name. The text settles scripts without a suffix, and `.h` files."""
    name = path.rpartition("/")[2].lower()
    suffix = name[name.rfind(".") :] if "." in name else ""
    if suffix == ".h" and _CPP_ONLY.search(text):
        return "cpp"
    if language := _BY_NAME.get(name) or _BY_NAME.get(suffix):
        return language
    shebang = _SHEBANG.match(text)
    return _BY_INTERPRETER[shebang[1]] if shebang else "text"
