"""Several files in one string, with the expected references marked in the source.

    $0name      a definition to ask about; `$1` to `$9` are further ones
    «name»      a resolved use of `$0`;  «2|name» of `$2`;  «1,2|name» of both
    ‹name›      a possible use, numbered likewise

Every line that `find_references` lists must be marked, so an extra hit fails too.
"""

import re
from collections import defaultdict

from tests.support import split_files

_DEFINITION = re.compile(r"\$(\d)(?=[«‹]?(?:[\d,]+\|)?([#~$]?\w+[?!]?))")
_USE = re.compile(r"([«‹])(?:([\d,]+)\|)?(.*?)[»›]")


def read_markers(text):
    """The files without markers, each definition's address, and each definition's expected lines."""
    files, definitions, expected = {}, {}, defaultdict(dict)
    for path, marked in split_files(text).items():
        for line, source in enumerate(marked.split("\n"), 1):
            for number, name in _DEFINITION.findall(source):
                assert number not in definitions, f"${number} is marked twice"
                definitions[number] = f"{path}:{line}:{name}"
            for bracket, numbers, _ in sorted(_USE.findall(source), reverse=True):
                for number in (numbers or "0").split(","):
                    expected[number][f"{path}:{line}"] = "resolved" if bracket == "«" else "possible"
        files[path] = _USE.sub(r"\3", _DEFINITION.sub("", marked))
    assert definitions and expected.keys() <= definitions.keys(), "a use is marked without its definition"
    return files, definitions, expected


def listed(engine, project, symbol):
    answer = engine.find_references(project, symbol, limit=200, token_budget=100_000)
    return {f"{use.path}:{use.line}": use.certainty for use in answer.references}


def check_references(engine, root, text):
    files, definitions, expected = read_markers(text)
    project = engine.add(root, files)
    found = {symbol: listed(engine, project, symbol) for symbol in definitions.values()}
    wanted = {symbol: expected[number] for number, symbol in definitions.items()}
    differences = [
        f"{symbol} at {place}: expected {wanted[symbol].get(place)}, got {found[symbol].get(place)}: "
        + files[place.rpartition(":")[0]].split("\n")[int(place.rpartition(":")[2]) - 1].strip()
        for symbol in found
        for place in sorted({*found[symbol], *wanted[symbol]})
        if found[symbol].get(place) != wanted[symbol].get(place)
    ]
    assert not differences, "\n" + "\n".join(differences)
    return project
