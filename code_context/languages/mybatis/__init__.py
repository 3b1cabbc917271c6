"""MyBatis mappers: XML files whose statements are the bodies of a Java or Kotlin interface's methods."""

import re
from dataclasses import replace

from code_context.binding.interface import Evaluator
from code_context.binding.units import Decl, Unit
from code_context.languages import plain
from code_context.languages.java.rules import JavaRules
from code_context.languages.language import Language
from code_context.languages.mybatis.scanner import MapperScanner
from code_context.languages.renaming import Renaming
from code_context.parsing.scanning import Scanning

_ROOT = re.compile(r"(?:[^<]++|<!--.*?-->|<[?!][^<>]*+>)*+<mapper\s[^<>]*?\bnamespace\s*=", re.DOTALL)
_PROLOGUE_CHARACTERS = 10_000


class MapperRules(JavaRules):
    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        """Code calls the interface, and never a statement."""
        return False


def _is_mapper(path: str, text: str) -> bool:
    return path.endswith(".xml") and _ROOT.match(text, 0, _PROLOGUE_CHARACTERS) is not None


MYBATIS = Language(
    name="mybatis",
    version=2,
    file_names=(),
    interpreters=(),
    claims=_is_mapper,
    manifests={},
    installs=None,
    syntax=Scanning(MapperScanner),
    rules=MapperRules,
    renaming=Renaming(),
    packaging=None,
    conventions=replace(plain.CONVENTIONS, builds=replace(plain.CONVENTIONS.builds, files=())),
)
