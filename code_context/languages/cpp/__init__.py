"""C++."""

import re
from pathlib import Path

from code_context.languages.c.outline import COutline
from code_context.languages.c.shapes import SHAPES
from code_context.languages.cpp.conventions import CONVENTIONS
from code_context.languages.cpp.renaming import RENAMING
from code_context.languages.cpp.repairs import repair
from code_context.languages.cpp.rules import CppRules
from code_context.languages.cpp.walker import CppWalker
from code_context.languages.language import Language
from code_context.parsing.parse import Syntax
from code_context.parsing.trees import Grammar

_HERE = Path(__file__).parent
_CPP_ONLY = re.compile(
    r"^[ \t]*(?:class \w[\w ]*(?:[:{;]|$)|namespace(?: [\w:]+)? ?(?:\{|$)|template ?<|(?:public|private):|using \w+ "
    # A header of structs has none of those.
    r"|#[ \t]*include <[a-z_]+>|struct \w+ : \w|(?:virtual|explicit) [\w~]|(?:\w+ ){0,3}std::\w"
    r"|\w[\w *&]{0,80}\([^()\n]{0,200}\) (?:const ?[{;]|: \w+\()"
    r"|\w[\w ,(*&]{0,200}\w [*&]?\w++ = [\w:.-]++\);)",  # A default argument.
    re.MULTILINE,
)


def _is_its_header(path: str, text: str) -> bool:
    return path.endswith(".h") and _CPP_ONLY.search(text) is not None


CPP = Language(
    name="cpp",
    version=8,
    file_names=(
        *(".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".ipp", ".inl", ".tpp", ".tcc", ".txx"),
        *(".cppm", ".ixx", ".cxxm", ".ccm", ".c++m", ".mpp", ".mxx", ".cu", ".cuh"),
    ),
    interpreters=(),
    claims=_is_its_header,
    manifests={},
    installs=None,
    syntax=Syntax(
        grammar=Grammar("tree_sitter_cpp"),
        queries=(_HERE / "definitions.scm", _HERE.parent / "c" / "definitions.scm"),
        outline=COutline,
        walker=CppWalker,
        shapes=SHAPES,
        repair=repair,
    ),
    rules=CppRules,
    packaging=None,
    conventions=CONVENTIONS,
    renaming=RENAMING,
)
