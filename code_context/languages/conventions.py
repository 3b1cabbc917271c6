"""What a language's users and tools do by habit: how they name files and tests, build, and print stack traces.

No field has a default, so that a new language answers each question. `NOTHING` answers one that does not apply.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from code_context.languages.build_files import BuildFile
from code_context.records import Role

Pattern = re.Pattern[str]
NOTHING = re.compile("(?!)")


class SourceRoot(NamedTuple):
    """Below it, folders are packages: `src/shop/samples` holds a shop's samples, and not sample code."""

    pattern: Pattern  # Searched for in a path with a leading "/". The packages start where the match ends.
    overrules: tuple[Role, ...]  # The roles that a package's name does not give to its files.


@dataclass(frozen=True, slots=True, kw_only=True)
class FileConventions:
    source_roots: tuple[SourceRoot, ...]
    generated: Pattern  # Searched for in a path with a leading "/".
    declaration_suffixes: tuple[str, ...]  # Of files that only describe code that stands elsewhere.
    folder_stems: tuple[str, ...]  # A file of such a name is the module that its folder is imported as.
    root_stems: tuple[str, ...]  # A file of such a name is the top of a program or a library.


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportConventions:
    # The package that a specifier names; nothing for the standard library, and for a path that leads nowhere.
    library_of: Callable[[str], str]
    shares_package_scope: bool  # The files of one package use each other without an import.
    imports_whole_folders: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class CodeConventions:
    keywords: tuple[str, ...]  # They stand before a definition's name, and get pasted with it.
    receiver: Pattern  # A method's receiver as it gets pasted before the name. The group is the type's name.
    own_qualifiers: tuple[str, ...]  # In a dotted name these say nothing about where it is defined.
    docstring_quotes: str  # Around a doc that stands inside its definition. Empty if docs are comments.
    constructor_names: tuple[str, ...]  # Of constructors that outlines list as methods.
    needs_receiver: bool  # A type's own code cannot name a member without one, such as `self.`.
    base_receiver: Pattern  # Ends the text before a method's name, if the call cannot land on an override.
    # Besides what is marked so, other projects can use: nothing, an exported type's members, or any function.
    exports_unmarked: Literal["nothing", "members", "functions"]
    private_prefixes: tuple[str, ...]  # A name that starts so is not for other projects.
    called_by_name: Pattern  # Matches the whole of a name that the language or its standard library calls.
    accessor: Pattern  # Matches the whole name of a method that templates use as a property. The group is that.
    plain_decorators: tuple[str, ...]  # They change how a definition behaves, but hand it to no framework.
    extension_signature: Pattern  # Found in that of a type whose members are called without its name, or of a member.
    implementing_signature: Pattern  # Found in that of a block whose members an interface calls for.
    pasted_prefix: Pattern  # Where a macro builds names. The group is what they start with.


@dataclass(frozen=True, slots=True, kw_only=True)
class TestConventions:
    paths: Pattern  # Searched for in a path with a leading "/", besides the folders that all languages use.
    functions: Pattern  # Searched for in the name of a function in a test file.
    classes: Pattern  # Likewise in a class's name.
    marks: Pattern  # Likewise in the name of a decorator.
    stand_beside_code: bool  # A production file may hold tests, which only a mark tells.
    failed: Pattern  # A runner's line that names a failed test. The group is a symbol's address.
    failure_lines: Pattern  # Lines of a runner's report that tell of a failure without a word such as "error".


class StackFrame(NamedTuple):
    path: str
    line: int | None
    function: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceConventions:
    # Reads a line of a form of its own. Without one, a frame is a path and a line, and these two find its function.
    read_frame: Callable[[str], StackFrame | None] | None
    function_beside: Pattern  # In the same line. The group is the function.
    function_above: Pattern  # In the line above.
    innermost_last: bool  # Of the frames that `read_frame` reads.
    headings: Pattern  # Matches the start of a line that introduces frames.
    cause: Pattern  # Likewise of one after which come the frames of an earlier error.
    anonymous: Pattern  # Matches the whole of a word that stands in for a function's name.


@dataclass(frozen=True, slots=True, kw_only=True)
class BuildConventions:
    files: tuple[BuildFile, ...]
    main_functions: tuple[str, ...]
    starting_paths: Pattern  # Searched for in a path with a leading "/".
    starting_variables: tuple[str, ...]  # A server runs the file that defines one at its top level.
    toolchain_variables: tuple[str, ...]  # Environment variables that say where its tools are, and hold no secret.
    prompt_output: Mapping[str, str]  # The environment in which its programs do not hold their output back.


@dataclass(frozen=True, slots=True, kw_only=True)
class Conventions:
    nicknames: tuple[str, ...]  # What else users call the language, in lower case. Dialects may share one.
    files: FileConventions
    imports: ImportConventions
    code: CodeConventions
    tests: TestConventions
    traces: TraceConventions
    builds: BuildConventions


def first_match(pattern: str) -> Callable[[str], str]:
    """A `library_of` for specifiers that start with the library's name."""
    compiled = re.compile(pattern)
    return lambda specifier: match[0] if (match := compiled.match(specifier)) else ""
