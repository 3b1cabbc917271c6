"""Renaming in Go, where a capital exports a name."""

import re
from collections.abc import Sequence

from code_context.binding.library import words
from code_context.languages.renaming import Renaming

_INTERFACES = {
    "io.Reader": re.compile(r"\bRead\((?:\w+ )?\[\]byte\) \("),
    "io.Writer": re.compile(r"\bWrite\((?:\w+ )?\[\]byte\) \("),
    "io.Closer": re.compile(r"\bClose\(\) error"),
    "sort.Interface": re.compile(r"\b(?:Less|Swap)\(\w+, \w+ int\)"),
}


def _standard_interface(_name: str, signature: str, _bases: Sequence[str]) -> str | None:
    return next((name for name, pattern in _INTERFACES.items() if pattern.search(signature)), None)


def _examples(name: str, holder: str) -> list[str]:
    """`go test` refuses an example that is named after nothing."""
    example = f"Example{holder}_{name}" if holder else f"Example{name}"
    return [example, f"{example}_"]


RENAMING = Renaming(
    reserved=words(
        """_ break case chan const continue default defer else fallthrough for func go goto if import interface map
        package range return select struct switch type var"""
    ),
    fixed_members=re.compile(
        r"(?:Unm|M)arshal(?:JSON|Text|Binary|XML|YAML)|(?:Go)?String|Error|Unwrap|ServeHTTP|RoundTrip|WriteHeader"
    ),
    fixed_names=re.compile(r"init|main|TestMain"),
    standard_interface=_standard_interface,
    folder_private=re.compile(r"[^A-ZÀ-ÖØ-ÞΑ-ΩА-Я]"),
    echoes=_examples,
)
