"""Check that the spans in a file's facts spell their names. Or run `python -m tests.parsing.spans FOLDER...`."""

import sys
from collections import Counter
from pathlib import Path

from code_context import limits
from code_context.facts.listings import KEY_MARK
from code_context.facts.packed import decode_uses, places_in
from code_context.frameworks.namings import ADDITIONS
from code_context.languages.catalogue import LANGUAGES, language_of
from code_context.languages.reading import parse_file


def spans_in(path, text):
    """Each span's line, the text there, and the name that it should be."""
    parsed, data = parse_file(path, text, ADDITIONS), text.encode()
    lines, places = data.split(b"\n"), places_in(parsed.facts)
    for symbol, span in zip(parsed.symbols, places.symbols, strict=True):
        if span.length:
            yield span.line, lines[span.line - 1][span.column : span.column + span.length], symbol.name.encode()
    for name, packed in parsed.uses.items():
        for use in () if name.startswith(KEY_MARK) else decode_uses(packed):
            if not use.is_alias:
                yield use.line, lines[use.line - 1][use.column : use.column + use.length], name.encode()
    for name, offsets in places.locals.items():
        for offset in offsets:
            if data[offset : offset + len(name)] != name:
                yield data.count(b"\n", 0, offset) + 1, data[offset : offset + len(name)], name


def check_tree(folder, most_files=None):
    """How many spans were checked in each language, and the wrong ones. `most_files` is for each language."""
    checked, files, wrong = Counter(), Counter(), []
    for file in sorted(Path(folder).rglob("*")):
        if not file.is_file() or file.stat().st_size > limits.FILE_BYTES or ".git" in file.parts:
            continue
        text = file.read_text("utf-8", errors="replace")
        language = language_of(str(file), text)
        if language not in LANGUAGES or files[language] == most_files:
            continue
        files[language] += 1
        for line, spelt, name in spans_in(str(file), text):
            checked[language] += 1
            # A name may be broken over lines, as a namespace's or an operator's can.
            if spelt != name and b"\n" not in name:
                wrong.append(f"{file}:{line}: {spelt!r} is not {name!r}")
    return checked, wrong


if __name__ == "__main__":
    for each in sys.argv[1:]:
        counts, faults = check_tree(each)
        print(*faults[:50], f"{each}: {len(faults)} wrong of {dict(counts)}", sep="\n")
