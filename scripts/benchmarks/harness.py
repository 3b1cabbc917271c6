"""What the benchmarks share: real source trees, daemons, a stopwatch, a memory gauge and a table."""

import argparse
import compileall
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, Self

import psutil

from tests.support import Daemon

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "code-context-benchmark"
CHECKOUT = Path(__file__).parents[2]
MB = 1024 * 1024
_SAMPLING_SECONDS = 0.1


def run(*command: str | Path, **options: Any) -> bytes:
    done = subprocess.run(command, capture_output=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode(errors='replace')}")
    return bytes(done.stdout)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE, prefix="scratch-") as folder:
        yield Path(folder).resolve()


def source_archive(package: str, version: str) -> Path:
    """A release's source from PyPI, unpacked once. Copy it before changing it."""
    tree = CACHE / f"{package}-{version}"
    if not tree.exists():
        with scratch() as folder:
            pip = (sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", package)
            run(*pip, f"{package}=={version}", cwd=folder)
            shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "tree")
            next((folder / "tree").iterdir()).rename(tree)
    return tree


def checkout(repository: str, commit: str) -> Path:
    """The files of one commit, unpacked once.

    EVAL_MIRRORS may name a folder of git directories, each at `owner+name/repo`, to use in place of GitHub.
    """
    tree = CACHE / "syntax" / commit[:12] / repository.partition("/")[2]
    if tree.exists():
        return tree
    with scratch() as folder:
        run("git", "init", "--quiet", folder / "tree")
        git = ("git", "-C", folder / "tree")
        if mirrors := os.environ.get("EVAL_MIRRORS"):
            objects = Path(mirrors, repository.replace("/", "+"), "repo", "objects").resolve()
            (folder / "tree/.git/objects/info/alternates").write_text(f"{objects}\n")
        else:
            run(*git, "fetch", "--quiet", "--depth=1", f"https://github.com/{repository}", commit)
        run(*git, "read-tree", commit)
        # A mirror may lack its largest files, which fails the command after all the others are written.
        subprocess.run([*git, "checkout-index", "--all"], capture_output=True)
        shutil.rmtree(folder / "tree/.git")
        tree.parent.mkdir(parents=True, exist_ok=True)
        return (folder / "tree").rename(tree)


def django() -> Path:
    return source_archive("django", "5.2")


def daemon_in(home: Path, **settings: object) -> Daemon:
    """A daemon that shares one prepared model with the others, and writes its log to its data folder alone."""
    for folder in (home, CACHE / "models"):
        folder.mkdir(parents=True, exist_ok=True)
    if not (home / "models").exists():
        (home / "models").symlink_to(CACHE / "models")
    return Daemon(home, wrapper=("sh", "-c", 'exec "$@" 2>/dev/null', "sh"), **settings)


class Version(NamedTuple):
    """This checkout or another, run with this one's libraries."""

    name: str
    folder: Path

    def daemon_in(self, home: Path, **settings: object) -> Daemon:
        daemon = daemon_in(home, **settings)
        daemon.environment["PYTHONPATH"] = str(self.folder)
        return daemon


def add_baseline_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="another version, to measure beside this one")


@contextlib.contextmanager
def versions(baseline: Path | None) -> Iterator[list[Version]]:
    """This one first. Each is a copy, compiled as an install would compile it."""
    checkouts = {"Code Context": CHECKOUT, **({"Baseline": baseline} if baseline else {})}
    with scratch() as folder:
        for name, checkout in checkouts.items():
            copy = shutil.copytree(checkout / "code_context", folder / name / "code_context")
            compileall.compile_dir(copy, quiet=1, force=True)
        yield [Version(name, folder / name) for name in checkouts]


def cpu_seconds(pid: int) -> tuple[float, float]:
    """A process's own, and that of its children, living or not."""
    process = psutil.Process(pid)
    own = process.cpu_times()
    living = 0.0
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            living += sum(child.cpu_times()[:4])
    return own.user + own.system, own.children_user + own.children_system + living


def index(daemon: Daemon, root: Path) -> str:
    project: str = daemon.call("register_project", path=str(root))["project_id"]
    while (state := daemon.call("index_project", project_id=project)["state"]) == "indexing":
        pass
    assert state == "ready", state
    return project


def wait_for_vectors(daemon: Daemon, project: str) -> dict[str, Any]:
    while (vectors := daemon.call("get_index_status", project_id=project, limit=1)["vectors"])["state"] == "running":
        time.sleep(0.2)
    assert vectors["state"] == "complete", vectors
    return dict(vectors)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    return 1000 * median(seconds(lambda each=each: work(each)) for each in inputs)


def ripgrep_ms(root: Path, names: Sequence[str]) -> float:
    return median_ms(lambda name: subprocess.run(["rg", "-n", "-F", name, "."], cwd=root, capture_output=True), names)


def size_of(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*") if file.is_file())


class Memory:
    """Samples the resident memory of a process and its children, in MB, with the model's worker apart."""

    def __init__(self, pid: int) -> None:
        self.samples: list[float] = []
        self.worker_peak = 0.0
        self._process = psutil.Process(pid)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._follow)

    @property
    def peak(self) -> float:
        return max(self.samples)

    def sample(self) -> float:
        total = 0.0
        for process in (self._process, *self._process.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                resident = process.memory_info().rss / MB
                if any(word.startswith("code_context.embedding") for word in process.cmdline()):
                    self.worker_peak = max(self.worker_peak, resident)
                else:
                    total += resident
        self.samples.append(total)
        return total

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    def _follow(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            while not self._stop.wait(_SAMPLING_SECONDS):
                self.sample()


def heading(*columns: str) -> None:
    print()
    row(*columns)
    row("---", *["--:"] * (len(columns) - 1))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
