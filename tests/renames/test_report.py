import pytest

from code_context.errors import Ambiguous

FILES = {
    "models.py": "class Timer:\n    def span(self):\n        return 1\n\nTimer().span()\n",
    "a_labels.py": "".join(f'print("the span of row {number}")\n' for number in range(400)),
    "site.py": 'class TimerAdmin:\n    columns = ("name", "span")\n',
    "static/app.js": "e.span=1;" * 300,
}


def test_the_text_numbers_the_edits_and_quotes_the_likeliest_of_a_long_review(engine, root):
    plan = engine.plan_rename(engine.add(root, FILES), "Timer.span", "elapsed")

    lines = plan.render().split("\n")
    assert lines[1] == "  models.py 2, 5"
    assert lines[lines.index(plan.review_heading()) + 1] == "  string site.py"
    assert "  1 line in generated or vendored files: static/app.js" in lines
    assert len(plan.review) == 402 and len(plan.render()) < 4000


def test_an_ambiguous_name_says_what_each_choice_is(engine, root):
    project = engine.add(root, {"a_test.py": "class wipe: ...\n", "b.py": "def wipe(): ...\n"})

    with pytest.raises(Ambiguous, match=r"b.py:1:wipe \(function\), a_test.py:1:wipe \(class, test\)"):
        engine.plan_rename(project, "wipe", "purge")
