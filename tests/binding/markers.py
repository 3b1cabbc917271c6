"""Several files in one string, with the expected references marked in the source.

    $0name      a definition to ask about; `$1` to `$9` are further ones
    «name»      a resolved use of `$0`;  «2|name» of `$2`;  «1,2|name» of both
    ‹name›      a possible use, numbered likewise
    «1|‹name›»  resolved for one and possible for another

Markers are compared by span, and every use that is found must be marked, so an extra hit fails too.
"""

import re
from collections import defaultdict

from code_context.analysis.links import Links
from tests.support import split_files

_TOKEN = re.compile(r"\$(?P<definition>\d)(?=(?:[«‹](?:[\d,]+\|)?)*(?P<name>[#~$]?\w+[?!]?))"
                    r"|(?P<opens>[«‹])(?:(?P<numbers>[\d,]+)\|)?|(?P<closes>[»›])")  # fmt: skip


def read_markers(text):
    """The files without markers, each definition's place, and each definition's expected spans."""
    files, definitions, expected = {}, {}, defaultdict(dict)
    for path, marked in split_files(text).items():
        for line, source in enumerate(marked.split("\n"), 1):
            opened = []
            for token in _TOKEN.finditer(source):
                column = len(_TOKEN.sub("", source).encode()) - len(_TOKEN.sub("", source[token.start() :]).encode())
                if number := token["definition"]:
                    assert number not in definitions, f"${number} is marked twice"
                    definitions[number] = (path, line, column, token["name"])
                elif token["opens"]:
                    opened.append((token, column))
                else:
                    opening, start = opened.pop()
                    for number in (opening["numbers"] or "0").split(","):
                        certainty = "resolved" if opening["opens"] == "«" else "possible"
                        expected[number][path, line, start, column] = certainty
        files[path] = _TOKEN.sub("", marked)
    assert definitions and expected.keys() <= definitions.keys(), "a use is marked without its definition"
    return files, definitions, expected


def listed(engine, project, symbol):
    answer = engine.find_references(project, symbol, limit=200, token_budget=100_000)
    return {f"{use.path}:{use.line}": use.certainty for use in answer.references}


def spans_of_uses(snapshot, path, line, column, name):
    index = snapshot.index
    links, file = Links.of(snapshot), index.paths[path]
    symbols = [each for each in index.symbols_in(file.id) if each.line == line]
    spans = {each: links.span_of(each) for each in symbols}
    symbol = next((each for each, span in spans.items() if 0 <= span.column - column <= 1), None)
    assert symbol, f"{path}:{line}: {name} is no symbol; there are {[each.name for each in symbols]}"
    uses, found = links.uses_of(symbol), {}
    for use in (*uses.misfits, *uses.overriding, *uses.inherited, *sorted(uses.found, key=lambda it: it.certainty)):
        found[index.files[use.file_id].path, use.line, use.column, use.column + use.length] = use.certainty
    return found


def check_references(engine, root, text):
    files, definitions, expected = read_markers(text)
    project = engine.add(root, files)
    differences = []
    with engine.call.open(project) as snapshot:
        for number, definition in definitions.items():
            found, wanted = spans_of_uses(snapshot, *definition), expected[number]
            for span in sorted({*found, *wanted}):
                if found.get(span) != wanted.get(span):
                    path, line, start, end = span
                    source = files[path].split("\n")[line - 1].encode()
                    shown = b"%s[%s]%s" % (source[:start], source[start:end], source[end:])
                    differences.append(
                        f"${number} at {path}:{line}: expected {wanted.get(span)}, got {found.get(span)}: "
                        + shown.decode().strip()
                    )
    assert not differences, "\n" + "\n".join(differences)
    return project
