"""C++, by libclang. It needs Debian's python3-clang-19, libclang-common-19-dev, g++, libgtest-dev and libgmock-dev."""

from pathlib import Path

from scripts.benchmarks.harness import run
from scripts.labels.answers import Answers, Project

_FLAGS = {
    Project("google/leveldb", "78a352f47ed6c1e9d750545e9b242289185b87e1", held_out=False): (
        "-std=c++17 -I. -Iinclude -DLEVELDB_PLATFORM_POSIX"
    ),
    Project("ninja-build/ninja", "fc6bb98eee5a9710055cb9fe74375a6523831e28", held_out=True): "-std=c++17 -Isrc",
}
PROJECTS = tuple(_FLAGS)


def answers(project: Project, root: Path) -> Answers:
    script = Path(__file__).with_name("clang") / "bindings.py"
    # Debian's bindings are installed for its own Python.
    return Answers.from_json(run("/usr/bin/python3", script, *_FLAGS[project].split(), cwd=root))
