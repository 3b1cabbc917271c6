"""All the languages, and which one a file is written in."""

import re
from collections.abc import Iterable

from code_context.languages import plain
from code_context.languages.blade import BLADE
from code_context.languages.c import C
from code_context.languages.components import ASTRO, SVELTE, VUE
from code_context.languages.conventions import NOTHING, Conventions
from code_context.languages.cpp import CPP
from code_context.languages.csharp import CSHARP
from code_context.languages.dart import DART
from code_context.languages.erb import ERB
from code_context.languages.go import GO
from code_context.languages.java import JAVA
from code_context.languages.javascript import JAVASCRIPT
from code_context.languages.kotlin import KOTLIN
from code_context.languages.language import Language
from code_context.languages.mybatis import MYBATIS
from code_context.languages.notebook import NOTEBOOK
from code_context.languages.php import PHP
from code_context.languages.proto import PROTO
from code_context.languages.python import PYTHON
from code_context.languages.razor import RAZOR
from code_context.languages.ruby import RUBY
from code_context.languages.rust import RUST
from code_context.languages.scala import SCALA
from code_context.languages.swift import SWIFT
from code_context.languages.templating import JINJA, THYMELEAF, TWIG
from code_context.languages.typescript import TSX, TYPESCRIPT
from code_context.languages.unbound import UNBOUND_LANGUAGES
from code_context.parsing.parse import Syntax
from code_context.parsing.scanning import Scanning

LANGUAGES: dict[str, Language[Syntax | Scanning]] = {
    language.name: language
    for language in (
        *UNBOUND_LANGUAGES,  # Objective-C claims a header before C++ can.
        PYTHON,
        JAVASCRIPT,
        TYPESCRIPT,
        TSX,
        JAVA,
        GO,
        RUST,
        C,
        CPP,
        CSHARP,
        DART,
        PHP,
        RUBY,
        KOTLIN,
        SCALA,
        SWIFT,
        MYBATIS,
        PROTO,
        VUE,
        SVELTE,
        ASTRO,
        NOTEBOOK,
        ERB,
        BLADE,
        RAZOR,
        THYMELEAF,
        JINJA,
        TWIG,
    )
}
# For text whose language is not known, such as a query or a command's output.
ALL_CONVENTIONS = (*(language.conventions for language in LANGUAGES.values()), plain.CONVENTIONS)
FOLDER_STEMS = tuple(dict.fromkeys(stem for each in ALL_CONVENTIONS for stem in each.files.folder_stems))

_BY_FILE_NAME = {
    name: language
    for table in (plain.OPTIONAL_GRAMMARS, plain.READ_AS_TEXT)
    for language, names in table.items()
    for name in names.split()
} | {name: language.name for language in LANGUAGES.values() for name in language.file_names}
_BY_INTERPRETER = plain.INTERPRETERS | {
    program: language.name for language in LANGUAGES.values() for program in language.interpreters
}
_SHEBANG = re.compile(rf"#!.{{0,100}}?[/ ]({'|'.join(_BY_INTERPRETER)})[\d.]*(?:\s|$)")


def language_of(path: str, text: str = "") -> str:
    """Name the language by the file's name. The text settles scripts without a suffix, and shared suffixes."""
    path = path.lower()
    for language in LANGUAGES.values():
        if language.claims and language.claims(path, text):
            return language.name
    if plain.is_matlab(path, text):
        return "matlab"
    if named := _named_by(path):
        return named
    shebang = _SHEBANG.match(text)
    return _BY_INTERPRETER[shebang[1]] if shebang else "text"


def _named_by(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    return _BY_FILE_NAME.get(name) or _BY_FILE_NAME.get(name[name.rfind(".") :] if "." in name else "")


def host_of(language: str, path: str) -> str:
    """What a file's suffix says that it is, if another language is embedded in it. Users may ask for either."""
    is_guest = language in LANGUAGES and LANGUAGES[language].is_embedded
    return (_named_by(path) or "text") if is_guest else language


def is_unread_code(language: str) -> bool:
    """Whether it is a programming language, but one without symbols."""
    return language in plain.OPTIONAL_GRAMMARS


def is_unbound(language: str) -> bool:
    """Whether it has symbols, but no imports and no resolved uses."""
    return language in LANGUAGES and not LANGUAGES[language].rules.binds


def is_bound(language: str) -> bool:
    return language in LANGUAGES and LANGUAGES[language].rules.binds


def conventions_of(language: str) -> Conventions:
    return LANGUAGES[language].conventions if language in LANGUAGES else plain.CONVENTIONS


def languages_called(word: str) -> set[str]:
    """The languages that a user means by a name or a nickname, in lower case."""
    nicknamed = {name for name, language in LANGUAGES.items() if word in language.conventions.nicknames}
    return nicknamed | {plain.NICKNAMES.get(word, word)}


def any_of(patterns: Iterable[re.Pattern[str]]) -> re.Pattern[str]:
    """One pattern for those of several languages. They must have no flags; `lastindex` is the group that matched."""
    return re.compile("|".join(dict.fromkeys(it.pattern for it in patterns if it is not NOTHING)) or NOTHING.pattern)
