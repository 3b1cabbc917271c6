"""Limits hold inside one file. scripts/benchmarks/limits.py measures how long that takes."""

from code_context import limits


def test_definitions_on_one_line_have_only_their_own_callees(engine, root):
    project = engine.add(root, {"a.js": "function a(){b()}function b(){c()}function c(){}a()\n"})
    assert "c" not in engine.trace_calls(project, "a", direction="callees", depth=1).render().split()
    assert "c" in engine.trace_calls(project, "b", direction="callees", depth=1).render().split()


def test_too_many_overloads_leave_each_use_possible(engine, root, monkeypatch):
    monkeypatch.setattr(limits, "NAMESAKES", 2)
    code = "class A {\nvoid f(int a) {}\nvoid f(long a) {}\nvoid f(char a) {}\nvoid g() { f(1); }\n}\n"
    found = engine.find_references(engine.add(root, {"A.java": code}), "A.java:3:f")
    assert [(it.line, it.certainty) for it in found.references] == [(5, "possible")]


def test_when_time_runs_out_no_line_is_lost_and_replies_say_so(engine, root, monkeypatch):
    project = engine.add(root, {"a.py": "def load(): ...\ndef main():\n    load()\n"})
    monkeypatch.setattr(limits, "ANALYSIS_SECONDS", -1)
    found = engine.find_references(project, "load")
    assert (found.unexamined_files, [it.line for it in found.mentions], found.elsewhere) == (1, [3], [])
    assert not engine.trace_calls(project, "main", direction="callees").is_complete
    assert engine.analyze_impact(project, "load").unfollowed
