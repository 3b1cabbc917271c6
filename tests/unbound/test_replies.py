"""What the tools say of languages that have symbols but no binding."""

import pytest

from tests.parsing.samples import unmarked
from tests.support import commit, write_files
from tests.unbound.samples import MARKED

SCRIPTS = """
    #- lib.sh
    log_line() { echo "$1"; }
    log-file() { :; }
    #- run.sh
    main() {
      log_line hello  # log_line
      log_line-old
    }
"""
COLUMNS = {f"migrations/{number}.sql": f"CREATE TABLE jobs_{number} (due_at date);\n" for number in range(4)}
MODEL = {"models.py": "class Job:\n    due_at = None\n\nJob().due_at\n"}


def places(rows):
    return [f"{it.path}:{it.line}" for it in rows]


def test_a_word_of_code_is_a_possible_use_and_one_in_a_comment_or_a_string_is_a_mention(engine, root):
    files = {path: unmarked(text) for path, text in MARKED.items()}
    project = engine.add(root, {path: text.replace("\n", "\r\n").encode("utf-8-sig") for path, text in files.items()})
    for path, text in files.items():
        lines = text.split("\n")
        reply = engine.find_references(project, f"{path}:total", path=path)
        assert [(it.certainty, "42" in lines[it.line - 1]) for it in reply.references] == [("possible", True)], path
        assert reply.mentions and {it.kind for it in reply.mentions} <= {"comment", "string"}, path
        assert not reply.elsewhere


def test_hits_changes_and_callers_are_named(engine, root):
    project = engine.add(commit(write_files(root, SCRIPTS)))
    assert "log_line" in engine.search_code(project, "log line").render().split("\n")[1]
    assert "main" in engine.trace_calls(project, "log_line").render()
    assert places(engine.find_references(project, "log_line").references) == ["run.sh:2"]
    write_files(root, {"lib.sh": 'log_line() { printf "$1"; }\nlog-file() { :; }\n'})
    assert [it.qualified_name for file in engine.get_changes(project).files for it in file.symbols] == ["log_line"]


def test_case_matters_only_where_the_language_says_so(engine, root):
    files = {
        "a.sql": "CREATE TABLE OrderLines (n int);\n",
        "b.sql": "SELECT 1 FROM orderlines;\nDROP TABLE orderLINES;\n",
    }
    project = engine.add(root, files | {"a.lua": "function draw() end\nDraw()\n"})
    assert places(engine.find_references(project, "OrderLines").references) == ["b.sql:1", "b.sql:2"]
    assert engine.find_references(project, "draw").references == []
    plan = engine.plan_rename(project, "OrderLines", "Items", include=["possible"])
    assert [it.text for it in plan.edits if it.path == "b.sql"] == ["SELECT 1 FROM Items;", "DROP TABLE Items;"]


def test_a_bound_language_s_definition_has_possible_uses_in_those_that_can_call_it(engine, root):
    files = {"Cart.java": "public class Cart { public int total() { return 1; } }\n", "run.sh": "total\n"}
    reply = engine.find_references(engine.add(root, files | {"Sums.groovy": "cart.total()\n"}), "total")
    assert [(it.path, it.certainty) for it in reply.references] == [("Sums.groovy", "possible")]
    assert places(reply.mentions) == ["run.sh:1"]


def test_a_column_is_never_counted_as_something_else_and_does_not_make_its_field_ambiguous(engine, root):
    project = engine.add(root, COLUMNS | MODEL)
    for reply in (engine.find_references(project, "Job.due_at"), engine.find_references(project, "due_at")):
        assert {it.path for it in (*reply.definitions, *reply.mentions)} >= {*COLUMNS, "models.py"}
    plan = engine.plan_rename(project, "due_at", "ends_at")
    assert ({it.path for it in plan.edits}, {it.path for it in plan.review}) == ({"models.py"}, set(COLUMNS))


def test_a_header_and_its_implementation_are_one_definition(engine, root):
    files = {"Cart.h": "@interface Cart\n- (void)add:(id)a to:(id)b;\n@end\n"}
    project = engine.add(root, files | {"Cart.m": "@implementation Cart\n- (void)add:(id)a to:(id)b {\n}\n@end\n"})
    assert places(engine.plan_rename(project, "-[Cart add:to:]", "put").edits) == ["Cart.h:2", "Cart.m:2"]


def test_c_reaches_a_function_in_objective_c_through_its_prototype(engine, root):
    files = {"beep.h": "void beep(void);\n", "main.c": '#include "beep.h"\nint main(void) { beep(); }\n'}
    project = engine.add(root, files | {"beep.m": '#import "beep.h"\nvoid beep(void) { }\n'})
    assert places(engine.find_references(project, "beep.m:beep").references) == ["beep.h:1", "main.c:2"]
    assert places(engine.plan_rename(project, "beep", "ring").edits) == ["beep.h:1", "beep.m:2", "main.c:2"]


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        ("Shop.Cart.total/1", "cart.ex:11"),
        ("Cart:empty", "cart.lua:12"),
        ("cart::empty", "cart.sh:11"),
        ("initWithItems:rate:", "Cart.m:11"),
        ("aws_s3_bucket.cart-logs", "cart.tf:6"),
        ("var.region", "cart.tf:1"),
    ],
)
def test_a_name_can_be_typed_as_its_language_writes_it(engine, root, typed, place):
    path = place.partition(":")[0]
    found = engine.find_symbol(engine.add(root, {path: unmarked(MARKED[path])}), typed).symbols
    assert places(it for it in found if it.match == "exact") == [place]


def test_a_rename_changes_no_use_unasked_and_says_so(engine, root):
    project = engine.add(root, SCRIPTS)
    plan = engine.plan_rename(project, "log_line", "main")
    assert places(plan.edits) == ["lib.sh:1"]
    assert [(it.line, it.kind) for it in plan.review] == [(2, "possible"), (3, "code")]
    assert "No use is bound in bash" in plan.render() and "run.sh:1 defines main too" in plan.render()
    assert places(engine.plan_rename(project, "log-file", "log-to").edits) == ["lib.sh:2"]
    assert engine.plan_rename(project, "log_line", "log line").conflicts


def test_dead_code_and_imports_are_not_judged_and_a_script_spares_what_it_names(engine, root):
    files = {"game.lua": "function love.draw() end\n", "run.sh": "tasks send-mail\nclean_up() { :; }\n"}
    project = engine.add(root, files | {"tasks.py": "def send_mail(): ...\ndef clean_up(): ...\ndef unused(): ...\n"})
    dead = engine.find_dead_code(project)
    assert [it.qualified_name for it in dead.candidates] == ["unused"]
    assert (
        dead.unread == engine.get_dependencies(project).unread == ["1 lua file, 1 bash file (symbols, but no binding)"]
    )


def test_a_proto_file_s_messages_fields_and_enums_have_uses(engine, root):
    text = "enum State {\n  OPEN = 0;\n}\nmessage Cart {\n  optional State state = 1 [default = OPEN];\n"
    project = engine.add(root, {"cart.proto": text + "  option (first) = { of: OPEN };\n}\n"})
    outline = engine.get_outline(project, "cart.proto").symbols
    assert [it.kind for it in outline] == ["enum", "variant", "struct", "field"]
    assert [(it.line, it.certainty) for it in engine.find_references(project, "State").references] == [(5, "resolved")]
    uses = engine.find_references(project, "OPEN").references
    assert [(it.line, it.certainty) for it in uses] == [(5, "possible"), (6, "possible")]
