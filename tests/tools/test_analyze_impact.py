import pytest

from code_context import limits
from code_context.errors import InvalidArgument, NotFound
from tests.support import commit, write_files

SHOP = """
    #- shop/__init__.py
    #- shop/storage.py
    class Storage:
        def save(self, name):
            return self.free_name(name)
        def free_name(self, name):
            return name

    class Disk(Storage):
        def free_name(self, name):
            return name + "1"

    def purge():
        return 0
    #- shop/web.py
    from flask import Flask
    from shop.storage import Storage, purge
    app = Flask(__name__)

    @app.post("/upload")
    def upload():
        return Storage().save("a")

    @app.get("/purge")
    def clean():
        return purge()
    #- tests/test_storage.py
    from unittest import mock
    from shop.storage import Disk, Storage

    class Fake(Storage):
        def free_name(self, name): ...

    def test_direct():
        Disk().free_name("a")

    def test_mocked():
        mock.patch.object(Storage, "free_name")
        mock.patch("shop.storage.Storage.free_name")

    def test_fake():
        Fake()

    def test_other():
        assert "save"
    #- tests/test_web.py
    from shop.web import clean, upload

    def test_upload():
        upload()

    def test_clean():
        clean()
"""


def edits(report):
    return [(it.reason, it.path, it.line) for it in report.edits]


def to_run(report):
    return {it.path: it.tests for it in report.tests}


def test_a_method_lists_calls_overrides_and_mocks_then_routes_and_tests(engine, root):
    report = engine.analyze_impact(engine.add(root, SHOP), "Storage.free_name")
    assert edits(report) == [
        ("call", "shop/storage.py", 3),
        ("override", "shop/storage.py", 8),
        ("call", "tests/test_storage.py", 8),
        ("use", "tests/test_storage.py", 12),
        ("override", "tests/test_storage.py", 5),
        ("string", "tests/test_storage.py", 11),
    ]
    assert [(it.qualified_name, it.reason) for it in report.reached] == [("upload", "calls Storage.save")]
    assert [(it.method, it.route) for it in report.routes] == [("POST", "/upload")]
    assert to_run(report) == {
        "tests/test_storage.py": ["test_direct", "test_mocked", "test_fake"],
        "tests/test_web.py": ["test_upload"],
    }
    assert report.render().endswith("No other line holds this name.")


def test_an_override_lists_its_base_and_calls_that_may_land_on_it(engine, root):
    report = engine.analyze_impact(engine.add(root, SHOP), "Disk.free_name")
    production = [(it.reason, it.line, it.certainty) for it in report.edits if not it.is_test]
    assert production == [("call", 3, "possible"), ("overridden", 4, "resolved")]


def test_a_plain_word_in_a_string_counts_only_where_it_names_code(engine, root):
    files = """
        #- jobs.py
        def run(): ...
        #- other.py
        def run(): ...
        LABEL = "run"
        #- pyproject.toml
        [project.scripts]
        jobs = "jobs:run"
        other = "other:run"
    """
    assert edits(engine.analyze_impact(engine.add(root, files), "jobs.py:run")) == [("string", "pyproject.toml", 2)]


def test_nothing_is_reached_through_a_plain_word_in_a_string(engine, root):
    files = """
        #- a.py
        class Filter:
            def close(self): ...
        def finish(thing):
            return invoke(thing, "close")
        def top():
            finish(1)
    """
    report = engine.analyze_impact(engine.add(root, files), "Filter.close")
    assert (edits(report), report.reached) == ([("string", "a.py", 4)], [])


def test_a_file_lists_its_users_outside_it(engine, root):
    report = engine.analyze_impact(engine.add(root, SHOP), path="shop/storage.py")
    assert [(it.reason, it.line) for it in report.edits if not it.is_test] == [("call", 7), ("call", 11), ("import", 2)]
    assert {it.route for it in report.routes} == {"/upload", "/purge"}
    assert set(to_run(report)) == {"tests/test_storage.py", "tests/test_web.py"}


def changed(engine, root, old, new):
    project = engine.add(commit(write_files(root, SHOP)))
    file = root / "shop/storage.py"
    file.write_text(file.read_text().replace(old, new))
    return engine.analyze_impact(project, since="HEAD")


def test_a_changed_body_needs_no_edits_but_has_tests(engine, root):
    report = changed(engine, root, "return 0", "return 1")
    assert (report.changed, report.edits) == (["purge (body)"], [])
    assert [it.route for it in report.routes] == ["/purge"]
    assert [(it.tests, it.reason) for it in report.tests] == [
        ([], "is named after shop/storage.py"),
        (["test_clean"], "calls clean"),
    ]


def test_a_changed_signature_lists_its_calls(engine, root):
    report = changed(engine, root, "def purge()", "def purge(days)")
    assert report.changed == ["purge (was def purge(), now def purge(days))"]
    assert edits(report) == [("call", "shop/web.py", 11), ("import", "shop/web.py", 2)]


def test_a_renamed_function_lists_what_still_has_the_old_name(engine, root):
    report = changed(engine, root, "def purge()", "def sweep()")
    assert report.changed == ["sweep (renamed from purge)"]
    assert {it.certainty for it in report.edits} == {"resolved"}
    assert edits(report) == [("leftover", "shop/web.py", 2), ("leftover", "shop/web.py", 11)]
    assert to_run(report) == {"tests/test_storage.py": [], "tests/test_web.py": ["test_clean"]}


def test_a_deleted_file_lists_what_it_leaves_dangling(engine, root):
    project = engine.add(commit(write_files(root, SHOP)))
    (root / "shop/web.py").unlink()
    (root / "notes.txt").write_text("Gone.\n")
    report = engine.analyze_impact(project, since="HEAD")
    assert edits(report) == [("leftover", "tests/test_web.py", line) for line in (1, 4, 7)]
    assert report.not_analyzed == ["notes.txt"]


def test_a_huge_fan_in_leaves_room_for_the_tests(engine, root):
    callers = "".join(f"def caller_{n}():\n    hub()\n" for n in range(900))
    files = {"a.py": f"def hub(): ...\n{callers}", "test_a.py": "from a import hub\ndef test_hub():\n    hub()\n"}
    report = engine.analyze_impact(engine.add(root, files), "hub", token_budget=400)
    text = report.render()
    assert len(text) <= 1600
    assert len(report.edits) + report.omitted == 902
    assert report.unfollowed
    assert "test_a.py test_hub: calls hub" in text


@pytest.mark.parametrize("arguments", [{}, {"path": "."}, {"symbol": "purge", "since": "HEAD"}])
def test_the_subject_must_be_one_thing(engine, root, arguments):
    with pytest.raises(InvalidArgument, match="since"):
        engine.analyze_impact(engine.add(root, SHOP), **arguments)


def test_a_folder_chooses_among_namesakes_and_is_never_ignored(engine, root):
    project = engine.add(root, {"a/m.py": "def run(): ...\n", "b/m.py": "def run(): ...\ndef only_b(): ...\n"})
    assert engine.analyze_impact(project, "run", "b").subject == "run b/m.py:1"
    with pytest.raises(NotFound, match=r"in a is called 'only_b'. Close: b/m.py:2:only_b"):
        engine.analyze_impact(project, "only_b", "a")


def test_files_that_are_left_out_are_counted(engine, root, monkeypatch):
    project = engine.add(commit(write_files(root, {"a/m.py": "M = 1\n", "a/n.py": "N = 1\n", ".env": "A=1\n"})))
    write_files(root, {".env": "A=2\n"})
    assert "1 secret or excluded" in engine.analyze_impact(project, since="HEAD").render()
    monkeypatch.setattr(limits, "COMPARED_FILES", 1)
    assert engine.analyze_impact(project, path="a").not_analyzed == ["a/n.py"]


def test_a_changed_signature_lists_the_calls_on_unknown_receivers_that_it_broke(engine, root):
    files = {"job.py": "class Job:\n    def wind_up(self): ...\n", "run.py": "def stop(it):\n    it.wind_up()\n"}
    project = engine.add(commit(write_files(root, files)))
    write_files(root, {"job.py": files["job.py"].replace("self", "self, reason")})
    assert edits(engine.analyze_impact(project, since="HEAD")) == [("call", "run.py", 2)]


def mentions(report):
    return [(it.kind, it.path, it.line) for it in report.mentions]


JOBS = """
    #- app/models.py
    class Job:
        due_at = None
        def label(self): ...
    class JobDict(dict):
        due_at: int
    #- app/tasks.py
    from app.models import Job
    class Nightly(Job):
        def label(self): ...
    def clear(job: Job):
        job.due_at = None
        job.save(update_fields=["due_at"])
        render("templates/job.html")
    #- templates/job.html
    <h1>{{ job.label }} {{ job.due_at }}</h1>
    #- README.md
    Each job has a label.
"""


def test_strings_and_templates_are_shown_beside_a_namesake(engine, root):
    report = engine.analyze_impact(engine.add(root, JOBS), "Job.due_at")
    assert edits(report) == [("use", "app/tasks.py", 5), ("use", "templates/job.html", 1)]
    assert mentions(report) == [("string", "app/tasks.py", 6)]
    assert [(it.meaning, it.lines) for it in report.elsewhere] == [("JobDict.due_at", 1)]


def test_a_rename_leaves_its_old_name_in_overrides_templates_and_docs(engine, root):
    project = engine.add(commit(write_files(root, JOBS)))
    write_files(root, {"app/models.py": (root / "app/models.py").read_text().replace("label", "title")})
    report = engine.analyze_impact(project, since="HEAD")
    assert edits(report) == [("leftover", "app/tasks.py", 3)]
    assert mentions(report) == [("template", "templates/job.html", 1), ("docs", "README.md", 1)]


def test_a_file_accounts_for_its_names_outside_it(engine, root):
    report = engine.analyze_impact(engine.add(root, JOBS), path="app/models.py")
    assert {it.path for it in report.mentions} == {"README.md"}
    assert ("use", "templates/job.html", 1) in edits(report)
    assert ("string", "app/tasks.py", 6) in edits(report)
    assert "No other line outside it holds a name that it defines." in report.render()


def test_a_template_is_looked_for_by_its_name_and_so_is_a_deleted_one(engine, root):
    project = engine.add(commit(write_files(root, JOBS)))
    assert edits(engine.analyze_impact(project, path="templates/job.html")) == [("import", "app/tasks.py", 7)]
    (root / "templates/job.html").unlink()
    assert mentions(engine.analyze_impact(project, since="HEAD")) == [("string", "app/tasks.py", 7)]


def test_a_name_without_a_definition_shows_its_lines(engine, root):
    report = engine.analyze_impact(engine.add(root, JOBS), "update_fields")
    assert (report.edits, mentions(report)) == ([], [("code", "app/tasks.py", 6)])


def test_names_past_the_limit_are_said_not_to_be_searched(engine, root, monkeypatch):
    monkeypatch.setattr(limits, "ACCOUNTED_NAMES", 2)
    report = engine.analyze_impact(engine.add(root, JOBS), path="app/models.py")
    assert report.unsearched == ["the names label, due_at (past the limit on work)"]


def test_the_lines_to_edit_come_before_callers_and_no_heading_is_empty(engine, root):
    callers = "".join(f"def caller_{n}():\n    hub()\ndef outer_{n}():\n    caller_{n}()\n" for n in range(6))
    project = engine.add(root, {"a.py": f"def hub(): ...\n{callers}", "README.md": "The hub is here.\n" * 9})
    pages = [engine.analyze_impact(project, "hub", limit=4)]
    while pages[-1].next_cursor:
        pages.append(engine.analyze_impact(project, "hub", limit=4, cursor=pages[-1].next_cursor))
    assert [(len(it.edits), len(it.mentions)) for it in pages] == [(4, 0), (2, 2), (0, 4), (0, 3)]
    assert ["outer_0" in it.render() for it in pages] == [False, True, False, False]
    assert "then 6 symbols and 0 routes that it reaches" in pages[0].render()
    assert not any("(0 of" in it.render() for it in pages)


def test_a_packages_own_tests_lead_those_that_reach_it_as_surely(engine, root):
    test = "from app.core import Channel\ndef test_it(transport):\n    Channel(transport).notify()\n"
    files = {f"app/{name}/tests/test_notify.py": test for name in ("mail", "slack", "zulip")} | {
        "app/core.py": "class Channel:\n    def notify(self): ...\n",
        "app/slack/transport.py": "def payload(): ...\n",
    }
    report = engine.analyze_impact(engine.add(root, files), "payload")
    assert [it.path for it in report.tests] == ["app/slack/tests/test_notify.py"]
    write_files(
        root, {"app/core.py": "from app.slack.transport import *\nclass Channel:\n    def notify(s): payload()"}
    )
    report = engine.analyze_impact(engine.add(root), "payload")
    assert [it.path.split("/")[1] for it in report.tests] == ["slack", "mail", "zulip"]


@pytest.mark.parametrize(
    ("module", "source", "own", "other"),
    [
        ("a/models.py", "def work(): ...", "a/tests/test_models.py", "b/tests/test_models.py"),
        ("app/models/user.rb", "def work; end", "spec/models/user_spec.rb", "spec/models/post_spec.rb"),
        ("src/main/java/x/Job.java", "class Job { void work() {} }", "src/test/java/x/JobTest.java", "test/YTest.java"),
        ("pkg/job/job.go", "package job\nfunc work() {}", "pkg/job/job_test.go", "pkg/mail/mail_test.go"),
        ("src/cart/index.ts", "export function work() {}", "src/cart.test.ts", "src/index.test.ts"),
    ],
)
def test_a_test_that_is_named_after_the_module_is_listed(engine, root, module, source, own, other):
    project = engine.add(root, {module: source, own: "\n", other: "\n", "b/models.py": "x = 1\n"})
    assert [it.path for it in engine.analyze_impact(project, "work").tests] == [own]
