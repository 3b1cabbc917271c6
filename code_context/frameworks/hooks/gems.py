"""Ruby code may reopen a library's class, whose own code then calls what is defined there."""

import re
from collections.abc import Iterable

_GEM = re.compile(r"""^\s*gem\s*\(?["']([\w-]+)""", re.MULTILINE)


def gems_in(manifests: str) -> set[str]:
    return set(_GEM.findall(manifests))


def is_reopened(language: str, namespace: str, libraries: Iterable[str]) -> bool:
    """Whether an outermost module bears the name of a gem or a required library, as `Net` does of `net/http`."""
    stems = (re.split(r"[/-]", each)[0].replace("_", "") for each in libraries)
    return language == "ruby" and namespace.lower() in stems
