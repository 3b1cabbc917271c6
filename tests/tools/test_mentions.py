"""What `find_references` says of the lines that are not references, and of what it could not look at."""

import pytest

from code_context import limits
from code_context.errors import Ambiguous, NotFound
from tests.support import commit, git, write_files


def mentions(answer):
    return {f"{it.path}:{it.line}": it.kind for it in answer.mentions}


def elsewhere(answer):
    return {it.meaning: it.lines for it in answer.elsewhere}


def test_each_kind_of_mention_is_told_and_the_likely_edits_have_their_text(engine, root):
    files = {
        "tax.py": "def vat_rate(): ...\n",
        "run.pl": 'system("python", "-c", "import tax; tax.vat_rate()");\n',
        "page.hbs": "{{ vat_rate() }}\n",
        "README.md": "Call `vat_rate` first.\nNot vat_rates.\nThen vat_rate again.\n",
        "jobs.yaml": "task: tax.vat_rate\n",
        "other.py": '# 调用vat_rate方法\nNAME = "vat_rate"\n',
        "web.js": "show(data.vat_rate)\n",
    }
    answer = engine.find_references(engine.add(root, files), "vat_rate")
    assert mentions(answer) == {
        "run.pl:1": "unparsed",
        "page.hbs:1": "template",
        "README.md:1": "docs",
        "README.md:3": "docs",
        "jobs.yaml:1": "config",
        "other.py:1": "comment",
        "other.py:2": "string",
        "web.js:1": "code",
    }
    text = answer.render()
    assert "  page.hbs\n    1 {{ vat_rate() }}\n" in text
    assert text.endswith("  comments: other.py 1\n  docs: README.md 1, 3\nNo other line holds this name.")


def test_a_line_is_elsewhere_only_if_every_place_on_it_is(engine, root):
    files = """
        #- a.py
        class Job:
            def stop(self): ...
        class Car:
            def stop(self): ...
        Car().stop()
        Car().stop()  # Not the job's stop.
        Car().stop("stop")
        class Bus:
            def stop(self): return "stop"
    """
    answer = engine.find_references(engine.add(root, files), "Job.stop")
    assert mentions(answer) == {"a.py:6": "comment", "a.py:7": "string", "a.py:9": "string"}
    assert (elsewhere(answer), answer.bound_elsewhere) == ({"Car.stop": 2}, 2)


def test_another_languages_own_definition_explains_its_uses(engine, root):
    files = {"a.py": "def load(): ...\n", "b.js": "function load() {}\nload()\nfetch(api).load\n"}
    answer = engine.find_references(engine.add(root, files), "a.py:load")
    assert (mentions(answer), elsewhere(answer)) == ({"b.js:3": "code"}, {"b.js:1:load": 2})


def test_a_types_constructors_go_with_it(engine, root):
    answer = engine.find_references(engine.add(root, {"Job.java": "class Job {\n  Job() {}\n}\n"}), "Job")
    assert (mentions(answer), answer.elsewhere) == ({"Job.java:2": "code"}, [])


@pytest.mark.parametrize(
    ("path", "source", "name"),
    [
        ("a.rb", "class A\n  def valid?; end\nend\n", "valid?"),
        ("a.js", "function $x() {}\n", "$x"),
        ("a.js", "class A {\n  #priv() {}\n}\n", "#priv"),
        ("a.cpp", "struct A {\n  A operator+(A b);\n};\n", "operator+"),
        ("a.py", "class A:\n    def __init__(self): ...\n", "__init__"),
    ],
)
def test_names_with_punctuation_are_found_as_git_finds_them(engine, root, path, source, name):
    notes = f"See {name} here.\nNot x{name}, nor {name}x.\n({name})\n"
    answer = engine.find_references(engine.add(root, {path: source, "notes.md": notes}), name)
    assert answer.definition and mentions(answer) == {"notes.md:1": "docs", "notes.md:3": "docs"}


def test_of_a_common_word_the_likeliest_come_first_and_all_can_be_paged(engine, root):
    files = {
        "job.py": "class Job:\n    def save(self): ...\n" + "Job().save()\n" * 7,
        "a/help.html": "<p>Press save to save it.</p>\n" * 20,
        "z/job.html": "{{ job.save }}\n",
    }
    project = engine.add(root, files)
    pages = [engine.find_references(project, "save", limit=5)]
    assert [it.path for it in pages[0].likeliest_mentions] == ["z/job.html"]
    assert (pages[0].omitted, pages[0].omitted_mentions, pages[0].mention_counts) == (2, 21, {"template": 21})
    assert "No other line" not in pages[0].render()
    while pages[-1].next_cursor:
        pages.append(engine.find_references(project, "save", limit=5, cursor=pages[-1].next_cursor))
    assert [it.path for page in pages for it in page.mentions] == ["z/job.html", *["a/help.html"] * 20]
    assert "  templates: a/help.html 1, 2" in pages[1].render()


def test_a_name_without_a_definition_shows_its_lines(engine, root):
    project = engine.add(root, {"a.rb": "class User; end\nputs user.karma\n", "schema.dbml": "karma integer\n"})
    answer = engine.find_references(project, "User.karma")
    assert (answer.definition, mentions(answer)) == (None, {"a.rb:2": "code", "schema.dbml:1": "unparsed"})
    assert answer.render().startswith("No definition of User.karma is known; its name is on 2 lines.")
    with pytest.raises(NotFound, match=r"Close: a\.rb:1:User"):
        engine.find_references(project, "b.rb:User")


def test_two_definitions_are_answered_together(engine, root):
    files = {"a.py": "def run(): ...\nrun()\n", "b.py": "def run(): ...\nrun()\n", "c.md": "Then run it.\n"}
    answer = engine.find_references(engine.add(root, files), "run")
    assert [(it.path, it.target) for it in answer.references] == [("a.py", "a.py:1:run"), ("b.py", "b.py:1:run")]
    assert (mentions(answer), answer.elsewhere) == ({"c.md:1": "docs"}, [])
    assert "resolved to b.py:1:run\n  b.py\n    2 run()" in answer.render()


def test_generated_namesakes_do_not_make_a_name_ambiguous(engine, root):
    files = {f"s{n}_pb2_grpc.py": "def GetItem(): ...\n" for n in range(6)} | {"shop.py": "def GetItem(): ...\n"}
    answer = engine.find_references(engine.add(root, files), "GetItem")
    assert (answer.definition.path, answer.namesakes, answer.bound_elsewhere) == ("shop.py", 6, 6)


def test_a_prototype_is_not_offered_beside_its_function(engine, root):
    files = {"api.h": "int start(void);\n", "api.c": '#include "api.h"\nint start(void) { return 0; }\n'}
    files |= {f"t{n}.c": "static int start(void) { return 1; }\n" for n in range(3)}
    with pytest.raises(Ambiguous, match=r"^4 definitions.* one of api\.c:2:start, t0\.c:1:start, t1\S+ t2\S+$"):
        engine.find_references(engine.add(root, files), "start")


def test_files_and_stretches_that_could_not_be_parsed_are_shown_and_named(engine, root):
    deep = "rate" + "(" * 2 * limits.SYNTAX_NESTING + ")" * 2 * limits.SYNTAX_NESTING
    files = {"a.py": "def rate(): ...\n", "deep.py": deep, "broken.py": "x = 1\n) rate ?? (\n", "other.py": "?? )\n"}
    project = engine.add(root, files)
    answer = engine.find_references(project, "rate")
    assert {it.path for it in (*answer.references, *answer.mentions)} == {"deep.py", "broken.py"}
    assert answer.unparsed_files == ["broken.py", "deep.py"]
    assert "broken.py (line 2), deep.py (the syntax is nested" in answer.render()
    assert [it.path for it in engine.get_index_status(project).syntax_errors] == ["broken.py", "other.py"]
    assert "syntax errors may hide definitions at line 2" in engine.get_index_status(project, "broken.py").render()


def test_what_was_not_searched_is_named_and_nothing_else(engine, root, tmp_path):
    files = {
        "a.py": "def rate(): ...\n",
        ".env": "A=1\n",
        "uv.lock": "rate\n",
        "yarn.lock": "x\n",
        "big.sql": "x" * (limits.FILE_BYTES + 1),
        "logo.png": b"\0" * 9,
        "big.blob": b"\0" * (limits.FILE_BYTES + 1),
        "blob": b"\0" * 9,
        "odd.py": b"\0" * 9,
        "out/a.py": "x\n",
        "private/a.py": "x\n",
        "node_modules/a/a.js": "x\n",
        "web/node_modules/a.js": "x\n",
        ".gitignore": "out\n/node_modules\n",
        ".code-context.toml": 'exclude = ["private"]\n',
    }
    write_files(root, files)
    (root / "inside.py").symlink_to("a.py")
    (root / "outside").symlink_to(write_files(tmp_path / "other", {"b.py": "x\n"}))
    project = engine.add(commit(root))
    assert sorted(engine.find_references(project, "rate").unsearched) == [
        *(".env", "big.sql (larger than 2 MB)", "odd.py (binary)", "outside (symbolic link)"),
        *("private (excluded by .code-context.toml)", "uv.lock", "web/node_modules (dependency or cache folder)"),
    ]
    assert engine.find_references(project, "rate", path="a.py").unsearched == ["what is outside a.py"]


def test_a_sparse_checkout_and_an_empty_submodule_are_named_while_they_last(engine, root, tmp_path):
    files = {"app/a.py": "def rate(): ...\n", "web/x/b.py": "rate()\n", "web/y/c.py": "x\n"}
    commit(write_files(root, files))
    git(root, "submodule", "add", "-q", commit(write_files(tmp_path / "lib", {"d.py": "x\n"})), "app/lib")
    project = engine.add(commit(root))
    assert engine.find_references(project, "rate").unsearched == []
    git(root, "submodule", "deinit", "-q", "app/lib")
    git(root, "sparse-checkout", "set", "app")
    expected = ["web (outside the sparse checkout)", "app/lib (submodule not checked out)"]
    assert engine.find_references(project, "rate").unsearched == expected
    with pytest.raises(NotFound, match=r"Not searched: web \(outside the sparse checkout\)"):
        engine.find_references(project, "absent")
    git(root, "sparse-checkout", "disable")
    git(root, "submodule", "update", "-q", "--init")
    assert engine.find_references(project, "rate").unsearched == []


def test_a_manifest_that_cannot_be_read_is_named(engine, root):
    files = {"a.ts": "export function rate() {}\n", "tsconfig.json": "<<<<<<< HEAD\n{}\n", "b.py": "def tax(): ...\n"}
    project = engine.add(root, files)
    assert "tsconfig.json: this manifest cannot be read" in engine.find_references(project, "rate").render()
    assert engine.find_references(project, "tax").unsearched == []


def test_a_member_is_found_through_the_type_that_inherits_it(engine, root):
    source = "class A:\n    def save(s): ...\nclass B(A): ...\nclass C(B): ...\nclass D:\n    def save(s): ...\n"
    assert engine.find_references(engine.add(root, {"a.py": source}), "C.save").definition.qualified_name == "A.save"


def test_an_accessor_that_a_framework_makes_hides_no_line(engine, root):
    files = {
        "Order.java": "class Order { int getSum() { return 0; } }\n",
        "Form.java": "import lombok.Data;\n@Data class Form { int sum; }\n",
        "Shop.java": "class Shop { int f(Form form) { return form.getSum(); } }\n",
    }
    assert mentions(engine.find_references(engine.add(root, files), "getSum")) == {"Shop.java:1": "code"}
