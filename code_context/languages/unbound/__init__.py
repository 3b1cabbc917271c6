"""The languages with symbols but no binding. Each is a row here, and a query in `queries/`.

Groovy, PowerShell and SQL have a lexer in place of the query, since their grammars fail on half or more of real files.
"""

from code_context.languages.unbound import groovy, objc, powershell, sql
from code_context.languages.unbound.rows import LanguageRow, language_from
from code_context.languages.unbound.words import HYPHENATED, NAME, VARIABLE, vocabulary
from code_context.parsing.trees import Grammar, extra_grammar

_ROWS = (
    LanguageRow(
        "bash",
        ".sh .bash .zsh .ksh",
        Grammar("tree_sitter_bash"),
        bodies="compound_statement subshell",
        wrappers="declaration_command",
        words=vocabulary(rf"{VARIABLE}|{NAME}(?:(?:[-.]|::?)\w++)*", r"(?=[\s;)`])"),
        nicknames="shell sh zsh",
        interpreters="sh bash zsh ksh dash",
    ),
    LanguageRow(
        "elixir",
        ".ex .exs",
        Grammar("tree_sitter_elixir"),
        bodies="do_block",
        words=vocabulary(rf"{NAME}(?:[?!](?!=))?"),
        interpreters="elixir",
    ),
    LanguageRow(
        "graphql",
        ".graphql .graphqls .gql",
        extra_grammar("graphql"),
        bodies="fields_definition input_fields_definition enum_values_definition selection_set",
        spreads_types=True,
    ),
    LanguageRow(
        "groovy",
        ".groovy .gradle .gvy jenkinsfile",
        groovy.GroovyScanner,
        interpreters="groovy",
        also_sees="jvm",
    ),
    LanguageRow(
        "hcl",
        ".tf .tfvars .tofu .hcl",
        Grammar("tree_sitter_hcl"),
        bodies="block_start",
        words=vocabulary(HYPHENATED),
        nicknames="terraform",
        test_paths=r"\.tftest\.hcl$",
    ),
    LanguageRow(
        "lua",
        ".lua",
        Grammar("tree_sitter_lua"),
        bodies="block end",
        wrappers="variable_declaration",
        interpreters="lua luajit",
    ),
    LanguageRow(
        "objc",
        ".m .mm",
        Grammar("tree_sitter_objc"),
        bodies=objc.BODIES,
        words=vocabulary(call=r"(?=[(:\]])"),
        nicknames="objective-c objectivec",
        test_paths=r"(?:Tests?|Spec)\.mm?$",
        also_sees="c swift",
        spreads_types=True,
        claims=objc.is_its_header,
        respell=objc.respell,
    ),
    LanguageRow(
        "powershell",
        ".ps1 .psm1",
        powershell.PowerShellScanner,
        words=powershell.WORDS,
        nicknames="pwsh",
        interpreters="pwsh",
        test_paths=r"\.[Tt]ests\.ps1$",
    ),
    LanguageRow("sql", ".sql .psql .pgsql .ddl", sql.SqlScanner, words=sql.WORDS),
    LanguageRow("zig", ".zig", Grammar("tree_sitter_zig"), bodies="block {", also_sees="c"),
)

UNBOUND_LANGUAGES = tuple(map(language_from, _ROWS))
