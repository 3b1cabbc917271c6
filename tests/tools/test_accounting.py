"""No line that `git grep -w` shows goes missing, whatever a project holds."""

import shutil

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import commit, git, write_files

HOME = {"job.py": "class Job:\n    def wind_up(self): ...\n", "car.py": "class Car:\n    def wind_up(self): ...\n"}
# Only these may be counted instead of shown.
PROVEN = {
    "py": ["Car().wind_up()", "def f(wind_up): return wind_up", "class Bus:\n    def wind_up(self): ..."],
    "js": ["function g(wind_up) { return wind_up }", "class Bus { wind_up() {} }"],
    "rb": ["def wind_up; end"],
    "scala": ["def f(wind_up: Int) = wind_up", "object Bus { def wind_up = 1 }"],
    "swift": ["struct Bus { func wind_up() {} }", "func f(wind_up: Int) -> Int { wind_up }"],
    "dart": ["f(int wind_up) => wind_up;", "class Bus { void wind_up() {} }"],
}
OTHERS = {
    "py": [
        *("Job().wind_up()", "it.wind_up(1, 2)", "Car().wind_up()  # wind_up", 'Car().wind_up("wind_up")'),
        *("Car().wind_up(); it.wind_up", 's = f"é {it.wind_up} wind_up"', '"""\nwind_up\n"""', "call(wind_up=1)"),
        *(") wind_up ?? (", "wind_ups = re_wind_up", "class Van:\n    def wind_up(self): ...  # wind_up", "wind_up"),
    ],
    "js": ["f(it => it.wind_up())", "/* wind_up\n wind_up */", "f(it => `${it.wind_up}`)", "$wind_up"],
    "rb": ["it.wind_up?", "send(:wind_up)", "@wind_up", "# 调用wind_up"],
    "scala": ["val a = it.`wind_up`", 'val s = s"wind_up ${it wind_up 1}"', "/* /* */ wind_up */"],
    "swift": ["it.wind_up(to: 1)", 'let s = "\\($wind_up) wind_up"', "f(.wind_up, \\.`wind_up`)", "#if wind_up"],
    "dart": ["g(it) => it..wind_up();", "var s = 'wind_up ${it.wind_up}';", "/// [wind_up]", "var t = #wind_up;"],
    "html": ["{{ job.wind_up }}", "wind_up-wind_up", "x" * 3000 + " wind_up", "\f wind_up \v"],
    "md": ["`wind_up`", "unwind_up", "éwind_upé"],
    "yaml": ["task: job.wind_up"],
}


@st.composite
def projects(draw):
    files = {}
    for suffix, pieces in OTHERS.items():
        for folder in draw(st.sets(st.sampled_from(["app", "tests", "vendor"]), max_size=2)):
            chosen = draw(st.lists(st.sampled_from([*pieces, *PROVEN.get(suffix, ())]), max_size=6))
            opening = ["from job import Job", "from car import Car"] if suffix == "py" else []
            text = "\n".join([*opening, *chosen]) + draw(st.sampled_from(["", "\n"]))
            files[f"{folder}/a.{suffix}"] = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return HOME | files


def check(ask, listed_as, limit, grepped, definitions):
    pages = [ask(limit=limit)]
    while pages[-1].next_cursor:
        pages.append(ask(limit=limit, cursor=pages[-1].next_cursor))
    shown = [(it.path, it.line) for page in pages for it in (*getattr(page, listed_as), *page.mentions)]
    assert len(shown) == len(set(shown)) and set(shown) <= grepped.keys()
    counted = grepped.keys() - set(shown) - definitions
    assert len(counted) == sum(it.lines for it in pages[0].elsewhere)
    assert {grepped[it] for it in counted} <= {
        line for each in PROVEN.values() for it in each for line in it.split("\n")
    }


def grep(root):
    rows = (line.split(":", 2) for line in git(root, "grep", "-nw", "wind_up").split("\n") if line)
    return {(path, int(number)): text for path, number, text in rows}


def test_every_line_is_listed_once_or_counted_with_proof(engine, root):
    @settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(files=projects(), limit=st.integers(3, 30))
    def for_any_project(files, limit):
        check_project(engine, root, files, limit)

    for_any_project()


def check_project(engine, root, files, limit):
    for folder in ("app", "tests", "vendor"):
        shutil.rmtree(root / folder, ignore_errors=True)
    project = engine.add(commit(write_files(root, files)))
    grepped, home = grep(root), {("job.py", 2)}
    check(lambda **more: engine.find_references(project, "Job.wind_up", **more), "references", limit, grepped, home)
    check(lambda **more: engine.analyze_impact(project, "Job.wind_up", **more), "edits", limit, grepped, home)

    write_files(root, {"job.py": HOME["job.py"].replace("wind_up", "finish")})
    check(lambda **more: engine.analyze_impact(project, since="HEAD", **more), "edits", limit, grep(root), set())
