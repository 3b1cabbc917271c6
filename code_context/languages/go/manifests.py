"""Read `go.mod` and `go.work`, which share one syntax: a verb and its words, or a verb and a block of lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_WORD = re.compile(r'//.*|"(?P<quoted>(?:\\.|[^"\\])*)"|`(?P<raw>[^`]*)`|(?P<plain>[()]|=>|(?:(?!//|=>)[^\s()])+)')
_FOLDER = re.compile(r"\.\.?(?:$|[/\\])|[/\\]|[A-Za-z]:")


@dataclass(slots=True)
class GoManifest:
    module: str = ""  # None is named in `go.work`, or in a `go.mod` that only keeps its folder out of a module.
    required: list[str] = field(default_factory=list)  # Module paths.
    versions: dict[str, str] = field(default_factory=dict)  # Of those.
    direct: list[str] = field(default_factory=list)  # Those of them that are not marked `// indirect`.
    used_folders: list[str] = field(default_factory=list)  # The modules of a workspace.
    # By module path, what replaces it. A folder is relative to the manifest's.
    replacing_folders: dict[str, str] = field(default_factory=dict)
    replacing_modules: dict[str, str] = field(default_factory=dict)
    replacing_versions: dict[str, str] = field(default_factory=dict)


def read_go_manifest(text: str) -> GoManifest:
    """Verbs that say nothing of imports are passed over, whatever they are, since releases of Go add more."""
    manifest = GoManifest()
    lines = text.split("\n")
    for number, verb, words in _directives(lines):
        if verb in ("module", "require", "use", "replace") and not words:
            raise ValueError(f"`{verb}` names nothing at line {number}")
        if verb == "module":
            manifest.module = words[0]
        elif verb == "require":
            manifest.required.append(words[0])
            manifest.versions[words[0]] = words[-1]
            if "// indirect" not in lines[number - 1]:
                manifest.direct.append(words[0])
        elif verb == "use":
            manifest.used_folders.append(words[0].replace("\\", "/"))
        elif verb == "replace":
            if "=>" not in words[1:-1]:
                raise ValueError(f"`replace` needs the form `old => new` at line {number}")
            new = words[words.index("=>") + 1]
            if _FOLDER.match(new):
                manifest.replacing_folders[words[0]] = new.replace("\\", "/")
            else:
                manifest.replacing_modules[words[0]] = new
                manifest.replacing_versions[words[0]] = words[-1]
    return manifest


def _directives(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """The line, verb and words of each."""
    block, opened_at = "", 0
    for number, line in enumerate(lines, 1):
        words = [word[word.lastgroup] for word in _WORD.finditer(line) if word.lastgroup]
        if not words:
            continue
        if line.startswith(("<<<<<<<", ">>>>>>>")) or not (block or words[0].isidentifier()):
            raise ValueError(f"line {number} is not a directive")
        if block and words == [")"]:
            block = ""
        elif block:
            yield number, block, words
        elif words[1:] == ["("]:
            block, opened_at = words[0], number
        elif words[1:] != ["(", ")"]:
            yield number, words[0], words[1:]
    if block:
        raise ValueError(f"the block at line {opened_at} is never closed")
