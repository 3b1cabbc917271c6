"""Have other cores bind a large project's files for its symbol graph. Run as a module, this is one such process.

They start from the last file, and the daemon from the first. It never waits for one, so a failure costs only time.
"""

import contextlib
import gc
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from code_context.analysis.links import Links
from code_context.platform.resources import usable_cpus
from code_context.processes import ONE_THREAD, Child, ChildFailed, serve_parent
from code_context.store.index import FileRow, Index
from code_context.store.project_database import ProjectDatabase

# Binding this many takes as long as starting a process.
_LINES_FOR_EACH_WORKER = 25_000
_MOST_WORKERS = 6
# One project at a time has them, since each takes about 90 MB.
_in_use = threading.Lock()


@contextlib.contextmanager
def binding_ahead(index: Index, keeps: Callable[[FileRow], bool]) -> Iterator[None]:
    """While inside, `Links.symbol_graph` finds more and more of these files bound."""
    links = Links(index)
    graph = links.graph_parts
    files = [file for file in links.graph_files(keeps) if file.id not in graph]
    count = min(sum(file.line_count for file in files) // _LINES_FOR_EACH_WORKER - 1, usable_cpus() - 1, _MOST_WORKERS)

    def collect(child: Child) -> None:
        with contextlib.suppress(ChildFailed):
            # Once it meets the daemon, the rest is done.
            while (bound := child.receive()) and bound[0] not in graph:
                graph.adopt(*bound)
        child.kill()

    with contextlib.ExitStack() as stack:
        if count > 0 and _in_use.acquire(blocking=False):
            stack.callback(_in_use.release)
            for number in range(count):
                child = Child("code_context.analysis.graph_workers", index.folder, ONE_THREAD)
                stack.callback(child.kill)
                file_ids = [file.id for file in reversed(files)][number::count]
                child.send((index.folder, index.root, (index.epoch, index.generation), file_ids))
                threading.Thread(target=collect, args=(child,), daemon=True).start()
        yield


def _serve(message: tuple[Path, Path, tuple[str, int], list[int]], reply: Callable[[object], None]) -> None:
    folder, root, state, file_ids = message
    with ProjectDatabase(folder, root).snapshot() as index:
        links = Links(index)
        # In another state of the index, the same files may be bound otherwise.
        for file_id in file_ids if (index.epoch, index.generation) == state else ():
            reply((file_id, links.graph_part(file_id)))
    reply(None)


if __name__ == "__main__":
    gc.freeze()
    serve_parent(_serve)
