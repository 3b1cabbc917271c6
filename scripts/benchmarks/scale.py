"""A tree ten times Django's size, beside a smaller part of the same tree: index time, disk, memory and search."""

import argparse
import shutil
import time
from pathlib import Path

from scripts.benchmarks.harness import (
    CACHE,
    MB,
    Memory,
    daemon_in,
    heading,
    index,
    median_ms,
    ripgrep_ms,
    row,
    run,
    scratch,
    size_of,
    wait_for_vectors,
)

PACKAGE = "linux-source-6.1"
SMALL = ("kernel", "mm", "ipc", "security", "block", "crypto", "lib")
LARGE = (*SMALL, "fs", "net", "include", "sound", "tools", "Documentation", "arch")
QUESTIONS = (
    "pick the next task to run on an idle CPU",
    "kill a process when memory runs out",
    "merge adjacent block requests",
    "check permission to send a signal",
    "how are dirty pages written back",
    "wake up waiters on a futex",
    "load a module and verify its signature",
    "split a huge page",
    "rebalance a red-black tree after insertion",
)
DEFINITIONS = (
    "mm/oom_kill.c:oom_kill_process",
    "kernel/futex/waitwake.c:futex_wake",
    "lib/rbtree.c:rb_insert_color",
    "block/blk-merge.c:blk_rq_merge_ok",
    "kernel/module/main.c:load_module",
)
NAMES = tuple(definition.partition(":")[2] for definition in DEFINITIONS)


def linux(folders: tuple[str, ...]) -> Path:
    """Those folders of Debian's kernel source, unpacked once."""
    tree = CACHE / f"linux-{len(folders)}-folders"
    if not tree.exists():
        with scratch() as folder:
            if not any(CACHE.glob(f"{PACKAGE}_*.deb")):
                run("apt-get", "download", PACKAGE, cwd=CACHE)
            run("dpkg-deb", "--extract", next(CACHE.glob(f"{PACKAGE}_*.deb")), folder)
            run("tar", "xf", f"usr/src/{PACKAGE}.tar.xz", *(f"{PACKAGE}/{name}" for name in folders), cwd=folder)
            shutil.move(folder / PACKAGE, tree)
    return tree


def measure(tree: Path, level: str) -> dict[str, str]:
    source = size_of(tree) / MB
    with scratch() as home, daemon_in(home, embed_level=level) as daemon, Memory(daemon.process.pid) as memory:
        start = time.perf_counter()
        project = index(daemon, tree)
        elapsed, disk = time.perf_counter() - start, size_of(home / "projects") / MB
        wait_for_vectors(daemon, project)

        def typical(tool: str, argument: str, values: tuple[str, ...]) -> str:
            return f"{median_ms(lambda it: daemon.call(tool, project_id=project, **{argument: it}), values):.0f} ms"

        return {
            "Source": f"{source:.0f} MB, {daemon.call('get_index_status', project_id=project)['files']} files",
            "Index time": f"{elapsed:.0f} s, {elapsed / source:.2f} s per MB",
            "On disk, without vectors": f"{disk:.0f} MB, {disk / source:.2f} per MB",
            "`search_code`, median": typical("search_code", "query", QUESTIONS),
            "`search_text`, median": typical("search_text", "query", NAMES),
            "`find_references`, median": typical("find_references", "symbol", DEFINITIONS),
            "ripgrep, median": f"{ripgrep_ms(tree, NAMES):.0f} ms",
            "Peak memory": f"{memory.peak:.0f} MB",
        }


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", choices=("files", "symbols", "bodies"), default="files", help="of hash vectors")
    options = parser.parse_args(arguments)

    small, large = (measure(linux(folders), options.level) for folders in (SMALL, LARGE))
    heading("", "Smaller part", "Larger part")
    for label in small:
        row(label, small[label], large[label])
