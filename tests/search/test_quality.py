"""Ranking on real code that it was not fitted to: modules of Python's own library. The cases are model-labelled."""

import shutil
import sysconfig
from pathlib import Path
from statistics import fmean

import pytest

from tests.embedding.real_models import PATIENCE_SECONDS
from tests.vector_support import finished

LIBRARY = Path(sysconfig.get_path("stdlib"))
SMALL = ("bisect", "colorsys", "fnmatch", "getpass", "graphlib", "heapq", "hmac", "queue", "sched", "secrets", "shlex")
MODULES = (
    *SMALL,
    *("base64", "calendar", "configparser", "copy", "csv", "filecmp", "glob", "gzip", "mimetypes", "shutil"),
    *("tempfile", "textwrap", "http/client", "http/cookies", "http/server", "json/decoder", "json/encoder"),
    *("logging/config", "logging/handlers", "urllib/parse", "urllib/robotparser"),
)

# A query, and the file or the symbol that answers it.
CASES = {
    "topological sorting": "graphlib.py",
    "temp directory cleanup": "tempfile.py",
    "log rotation": "logging/handlers.py",
    "how are cookies parsed": "http/cookies.py",
    "JSON serialization": "json/encoder.py",
    "comparing directories": "filecmp.py",
    "variable interpolation in settings files": "configparser.py",
    "chunked transfer encoding": "http/client.py",
    "crawl delay for a user agent": "urllib/robotparser.py",
    "logging configuration from a dictionary": "logging/config.py",
    "guess the delimiter of a CSV sample": "Sniffer._guess_delimiter",
    "remove the common indentation from lines": "dedent",
    "where is the percent escape of a URL decoded": "unquote",
    "turn a shell pattern into a regular expression": "translate",
    "produce a listing of a directory as HTML": "SimpleHTTPRequestHandler.list_directory",
    "find the cycle in a graph": "TopologicalSorter._find_cycle",
    "set up a tunnel through a proxy": "HTTPConnection.set_tunnel",
    "count the leap years in a range": "leapdays",
    "locate an executable on the PATH": "which",
    "read the gzip header": "_read_gzip_header",
    "PriorityQueue": "PriorityQueue",
    "urlencode": "urlencode",
    "shutil.copytree": "copytree",
    "ValueError: Invalid header name b'x y'": "HTTPConnection.putheader",
    "ValueError: No closing quotation": "shlex.read_token",
    "TypeError: Object of type Decimal is not JSON serializable": "JSONEncoder.default",
}
# These share no telling word with their answers.
PARAPHRASES = {
    "order jobs so that prerequisites are done earlier": "graphlib.py",
    "ask for a secret without showing what is typed": "getpass.py",
    "wildcards in paths": "fnmatch.py",
    "prove that a payload was not tampered with": "hmac.py",
    "颜色空间转换": "colorsys.py",
    "二分查找": "bisect.py",
    "定时执行任务": "sched.py",
    "线程安全的队列": "queue.py",
}


def add_modules(engine, root, modules):
    for module in modules:
        (root / module).parent.mkdir(exist_ok=True)
        shutil.copy(LIBRARY / f"{module}.py", root / f"{module}.py")
    return engine.add(root)


def reciprocal_ranks(engine, project, cases):
    def reciprocal_rank(query, answer):
        hits = engine.search_code(project, query).hits
        return next((1 / rank for rank, hit in enumerate(hits, 1) if answer in (hit.path, hit.symbol)), 0)

    return {query: reciprocal_rank(query, answer) for query, answer in cases.items()}


def test_words_alone_find_the_answers(engine, root):
    ranks = reciprocal_ranks(engine, add_modules(engine, root, MODULES), CASES)

    assert fmean(ranks.values()) >= 0.8, {query: rank for query, rank in ranks.items() if rank < 1}


@pytest.mark.model
def test_vectors_find_what_words_cannot(engine, new_engine, root, tmp_path, models):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "models").symlink_to(models)
    with_model = new_engine(embedder="local", embed_level="symbols")
    project = add_modules(with_model, root, SMALL)
    finished(with_model, project, PATIENCE_SECONDS)

    by_meaning = reciprocal_ranks(with_model, project, PARAPHRASES)
    by_words = reciprocal_ranks(engine, engine.add(root), PARAPHRASES)

    assert fmean(by_meaning.values()) >= 0.75, by_meaning
    assert fmean(by_words.values()) < 0.5, "these cases no longer need the model"
