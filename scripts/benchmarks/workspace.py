"""Time the first get_overview of Django, get_changes for diffs of three sizes beside git, checkpoints and SQL."""

import argparse
import shutil
from pathlib import Path

from scripts.benchmarks.harness import (
    MB,
    Version,
    add_baseline_option,
    django,
    heading,
    index,
    median_ms,
    row,
    run,
    scratch,
    versions,
)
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


def measure(version: Version) -> dict[str, float]:
    found = {}
    with scratch() as folder, version.daemon_in(folder / "home", embedder="none") as daemon:
        root = commit(shutil.copytree(django(), folder / "django"))
        project = index(daemon, root)

        def ask_ms(tool: str, rounds: range = _ROUNDS, **values: str) -> float:
            return median_ms(lambda _: daemon.call(tool, project_id=project, **values), rounds)

        found["The first `get_overview`, ms"] = ask_ms("get_overview", range(1))
        for count in (1, 10, 100):
            edit(root, count)
            found[f"`get_changes` right after editing {count}, ms"] = ask_ms("get_changes", range(1))
            found[f"The same {count} again, ms"] = ask_ms("get_changes")
            git_ms = median_ms(lambda _: run("git", "diff", "HEAD", cwd=root), _ROUNDS)
            found[f"`git diff HEAD` of those {count}, ms"] = git_ms
            index(daemon, commit(root))
        for name in ("first", "second"):
            found[f"The {name} `create_checkpoint`, ms"] = ask_ms("create_checkpoint", range(1), name=name)
        for sql in _STATEMENTS:
            found[f"`{sql}`, ms"] = ask_ms("query_index", sql=sql)
        # With the write-ahead log, which still holds most of it.
        found["Both checkpoints, MB"] = sum(it.stat().st_size for it in daemon.home.glob("checkpoints.sqlite3*")) / MB
    return found


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_baseline_option(parser)
    with versions(parser.parse_args(arguments).baseline) as compared:
        ours, *baselines = map(measure, compared)
    heading("", *(it.name for it in compared), *("As a share of that" for _ in baselines))
    for label, value in ours.items():
        others = [each[label] for each in baselines]
        row(label, *(f"{it:.0f}" for it in (value, *others)), *(f"{value / it:.2f}" for it in others))
