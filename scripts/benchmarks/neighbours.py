"""What one project's answers cost while many others are indexed for the first time, and a question about them all."""

import argparse
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from scripts.benchmarks.harness import daemon_in, heading, index, row, scratch, source_archive

EDITS = 10


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=100)
    parser.add_argument("--by-name", type=int, default=20, help="How many of them clients also ask for by name.")
    options = parser.parse_args(arguments)

    with scratch() as folder, ThreadPoolExecutor(options.by_name) as clients, daemon_in(folder / "home") as daemon:
        flask = source_archive("flask", "3.1.2")
        tree = shutil.copytree(flask, folder / "edited")
        project = index(daemon, tree)
        others = [daemon.add(shutil.copytree(flask, folder / f"other-{n}")) for n in range(options.projects)]

        start = time.monotonic()
        unavailable = daemon.call("find_symbol", project_id="*", symbol="url_for")["unavailable"]
        everywhere = time.monotonic() - start

        for other in others[-options.by_name :]:
            clients.submit(daemon.post, "index_project", project_id=other)
        time.sleep(1)
        waits, stale = [], 0
        for number in range(EDITS):
            (tree / "edited.py").write_text(f"def edit_{number}(): ...\n")
            start = time.monotonic()
            stale += bool(daemon.call("find_symbol", project_id=project, symbol=f"edit_{number}")["pending_files"])
            waits.append(1000 * (time.monotonic() - start))
    heading("", "Measured")
    row("A question about `*`; projects that it names as not searched", f"{everywhere:.1f} s; {len(unavailable)}")
    row("From an edit to its answer, median; longest", f"{median(waits):.0f} ms; {max(waits):.0f} ms")
    row("Answers that lacked their edit", stale)
