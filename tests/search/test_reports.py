"""From a bug report to the code: boilerplate, copies, calls and history."""

import threading

import pytest

from code_context.search import precedents
from code_context.search.query import parse_query
from code_context.search.words import stem
from tests.made_up import MadeUp
from tests.support import commit, eventually, git, write_files

REPORT = """Coupon is ignored
<!--
Please run the diagnostics first.
-->
**Describe the bug**
The total keeps its discount off when I pass --skip-audit, see https://example.com/screenshots/gallery.
- [x] I searched the tracker
### Environment
Fedora, with Wayland
Afterwards I also saw that the invoice for that very same order had the full price on it.
```
kernel 6.1
```

- Browser: Firefox
```
leftpad v1.2.3
apply_voucher(cart)
```
"""
TWINS = {f"{name}/price.py": "def round_price(price):\n    return round(price)\n" for name in ("east", "west")}
COMPLAINT = "round the price in yen"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_form_and_the_reporters_machine_are_no_evidence(line_end):
    query = parse_query(REPORT.replace("\n", line_end))

    boilerplate = "diagnostics describe gallery tracker environment fedora kernel firefox leftpad"
    assert query.shape == "report"
    assert query.terms.keys() >= set(map(stem, ["coupon", "discount", "invoice", "voucher"]))
    assert not query.terms.keys() & set(map(stem, boilerplate.split()))
    assert query.identifiers == {stem("skipaudit"), stem("applyvoucher")}


def test_a_path_in_the_prose_outweighs_a_better_match_of_words(engine, root):
    files = {"log/stats.py": "def note(call):\n    print(call)\n", "rpc.py": "def send(it):\n    it.large_file()\n"}
    report = "Large files flood the screen\nCould there be a switch in log/stats.py to turn that off for one route?"

    assert engine.search_code(engine.add(root, files), report).hits[0].path == "log/stats.py"


def test_a_link_to_a_file_still_points_to_it(engine, root):
    report = "Rounding is off\nIt goes wrong for every price in https://github.com/a/b/blob/main/west/price.py today."

    assert engine.search_code(engine.add(root, TWINS), report).hits[0].path == "west/price.py"


def test_an_amalgam_and_declarations_give_way_to_the_source(engine, root):
    def function(part, number):
        body = "".join(f"    total += step_{step};\n" for step in range(10 + (7 * part + number * number) % 23))
        return f"int tally_{part}_{number}(int total) {{\n{body}    return total;\n}}\n"

    parts = {f"src/deep/part{part}.c": "".join(function(part, number) for number in range(25)) for part in range(6)}
    scripts = {
        "a.d.ts": "export function wrap(text: string): string;\n",
        "b/c.js": "export function wrap(text) { return text }\n",
    }
    project = engine.add(root, parts | scripts | {"all.c": "".join(parts.values())})

    def kinds(query):
        hits = engine.search_code(project, query, limit=2, explain=True).hits
        return [(hit.path, hit.signals.get("kind of file", 0) < 0) for hit in hits]

    assert kinds("tally_3_4")[0] == ("src/deep/part3.c", False)
    assert kinds("wrap") == [("b/c.js", False), ("a.d.ts", True)]
    assert engine.search_code(project, "tally_3_4", path="all.c", explain=True).hits[0].signals["kind of file"] < 0


def test_what_a_leading_hit_calls_rises(engine, root):
    text = "def _first(row):\n    return row.ledger\n\ndef _second(row):\n    return row.ledger\n\n"
    project = engine.add(root, {"a.py": f"{text}def export_ledger(row):\n    return _second(row)\n"})

    hits = engine.search_code(project, "export the ledger").hits

    assert [hit.symbol for hit in hits] == ["export_ledger", "_second", "_first"]


def with_history(root, folder="."):
    write_files(root / folder, TWINS)
    commit(root)
    return fix(root, root / folder / "west/price.py", "Round yen to whole units")


def fix(root, file, message):
    file.write_bytes(file.read_bytes() + b"\n")
    return commit(root, message)


def first(engine, project):
    return engine.search_code(project, COMPLAINT, explain=True).hits[0]


@pytest.mark.parametrize("folder", [".", "packages/shop"])
def test_the_file_that_a_similar_commit_changed_comes_first(engine, root, folder):
    project = engine.add(with_history(root, folder) / folder)
    engine.index_project(project)

    hit = first(engine, project)

    assert hit.path == "west/price.py" and hit.signals["similar commits"] > 0
    assert sum(hit.signals.values()) == pytest.approx(hit.score, abs=0.01)


def test_history_follows_head_both_ways(engine, root):
    project = engine.add(with_history(root))
    engine.index_project(project)

    fix(root, root / "east/price.py", "Round the price in yen")
    eventually(lambda: first(engine, project).path == "east/price.py")
    git(root, "checkout", "-q", "HEAD~2")
    eventually(lambda: "similar commits" not in first(engine, project).signals)


def test_a_secret_in_a_message_finds_nothing(engine, root):
    token = MadeUp().github_token()
    project = engine.add(fix(with_history(root), root / "east/price.py", f"Deploy with {token}"))
    engine.index_project(project)

    def credited(query):
        hits = engine.search_code(project, query, explain=True).hits
        return {hit.path for hit in hits if "similar commits" in hit.signals}

    assert "east/price.py" in credited("deploy the price")
    assert "east/price.py" not in credited(f"{token.removeprefix('ghp_')} the price")


def test_no_search_waits_for_history(engine, root, monkeypatch):
    released, real = threading.Event(), precedents.git
    monkeypatch.setattr(precedents, "git", lambda *given, **named: released.wait() and real(*given, **named))
    project = engine.add(with_history(root))
    try:
        assert first(engine, project).path == "east/price.py"
    finally:
        released.set()
    eventually(lambda: first(engine, project).path == "west/price.py")


def test_a_repository_without_commits_is_searched_all_the_same(engine, root):
    git(write_files(root, TWINS), "init", "-q")
    project = engine.add(root)
    engine.index_project(project)

    assert first(engine, project).path == "east/price.py"
