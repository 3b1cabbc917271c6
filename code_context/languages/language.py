"""The record that stands for one language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from code_context.binding.interface import Rules
from code_context.languages.conventions import Conventions
from code_context.languages.installs import Installs
from code_context.languages.packaging import Packaging
from code_context.languages.renaming import Renaming
from code_context.parsing.parse import Syntax
from code_context.parsing.scanning import Scanning

Reading_co = TypeVar("Reading_co", bound=Syntax | Scanning, covariant=True)  # With a grammar, or with a lexer.


@dataclass(frozen=True, slots=True, kw_only=True)
class Language(Generic[Reading_co]):
    """A language with symbols and references. No field has a default, so that a new one answers each question."""

    name: str
    # Raise it whenever the same text would be read differently: this language's files are then parsed again.
    version: int
    file_names: tuple[str, ...]  # Suffixes and whole names, in lower case.
    interpreters: tuple[str, ...]  # The programs that a script's first line may name.
    # Given the lower-case path and the text of a file that is named as another language's, whether it is in this one.
    claims: Callable[[str, str], bool] | None
    # A glob for the end of a path, and the reader of such a manifest's text. It raises ValueError or SyntaxError.
    manifests: Mapping[str, Callable[[str], object]]
    installs: type[Installs] | None  # Where its libraries are, if they come with source. One serves a whole family.
    syntax: Reading_co
    rules: type[Rules]
    packaging: Packaging | None  # What its manifests provide and require. One serves a whole family.
    conventions: Conventions
    renaming: Renaming

    @property
    def is_embedded(self) -> bool:
        """Whether its files may be another language's as well, as a template is HTML."""
        return self.rules.binds and (isinstance(self.syntax, Scanning) or self.syntax.regions is not None)
