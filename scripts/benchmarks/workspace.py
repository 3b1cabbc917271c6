"""Time get_changes on Django for diffs of three sizes, beside git itself; then checkpoints and SQL."""

import argparse
import shutil
from pathlib import Path

from scripts.benchmarks.harness import MB, daemon_in, django, heading, index, median_ms, row, run, scratch
from tests.support import commit

_ROUNDS = range(5)
_STATEMENTS = (
    "SELECT path, name FROM symbols ORDER BY end_line - start_line DESC LIMIT 10",
    "SELECT path, count(*) FROM references WHERE name = 'get_object_or_404' GROUP BY 1",
)


def edit(root: Path, count: int) -> None:
    """Change one function in each of `count` modules of over 5 kB, spread over the package."""
    modules = [path for path in sorted((root / "django").rglob("*.py")) if path.stat().st_size > 5000]
    for path in modules[:: len(modules) // count][:count]:
        path.write_text(path.read_text().replace("    return ", "    return  ", 1))


def main(arguments: list[str]) -> None:
    argparse.ArgumentParser(description=__doc__).parse_args(arguments)
    with scratch() as folder, daemon_in(folder / "home", embedder="none") as daemon:
        root = commit(shutil.copytree(django(), folder / "django"))
        project = index(daemon, root)

        def ask_ms(tool: str, rounds: range = _ROUNDS, **values: str) -> int:
            return round(median_ms(lambda _: daemon.call(tool, project_id=project, **values), rounds))

        heading("Files edited", "get_changes right after the edit, ms", "Asked again, ms", "git diff HEAD, ms")
        for count in (1, 10, 100):
            edit(root, count)
            first, again = ask_ms("get_changes", range(1)), ask_ms("get_changes")
            row(count, first, again, round(median_ms(lambda _: run("git", "diff", "HEAD", cwd=root), _ROUNDS)))
            index(daemon, commit(root))

        heading("", "ms")
        for name in ("first", "second"):
            row(f"create_checkpoint, {name}", ask_ms("create_checkpoint", range(1), name=name))
        for sql in _STATEMENTS:
            row(f"`{sql}`", ask_ms("query_index", sql=sql))
        # With the write-ahead log, which still holds most of it.
        stored = sum(file.stat().st_size for file in daemon.home.glob("checkpoints.sqlite3*"))
        print(f"\nBoth checkpoints take {stored / MB:.0f} MB.")
