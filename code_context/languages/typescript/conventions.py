"""The habits of TypeScript projects and their tools."""

from dataclasses import replace

from code_context.languages.build_files import BuildFile
from code_context.languages.conventions import (
    Conventions,
)
from code_context.languages.javascript.conventions import CONVENTIONS as _SCRIPT

CONVENTIONS = Conventions(
    nicknames=("ts",),
    files=replace(_SCRIPT.files, declaration_suffixes=(".d.ts", ".d.cts", ".d.mts")),
    imports=_SCRIPT.imports,
    code=replace(_SCRIPT.code, keywords=(*_SCRIPT.code.keywords, "interface", "enum", "type")),
    tests=_SCRIPT.tests,
    traces=_SCRIPT.traces,
    builds=replace(_SCRIPT.builds, files=(BuildFile("tsconfig.json", "TypeScript"),)),
)

# Whoever asks for TypeScript wants these files too.
TSX_CONVENTIONS = replace(CONVENTIONS, nicknames=("typescript", "ts"))
