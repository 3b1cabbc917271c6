import contextlib
import os

import pytest
from hypothesis import settings

from code_context import limits
from code_context.settings import PREFIX
from tests.embedding.real_models import GEMMA, snapshot_of
from tests.support import Daemon, Engine
from tests.systems import skip_tests_that_make_what_cannot_be_made

_SHARED = []  # The shared engine, once it has been started.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
skip_tests_that_make_what_cannot_be_made()

# A developer's own daemon must never be the one under test.
for name in [name for name in os.environ if name.startswith(PREFIX)]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def _patience(request, monkeypatch):
    """On a busy machine an answer would otherwise come before an edit is read, and only say so."""
    if {"engine", "new_engine"} & set(request.fixturenames):
        monkeypatch.setattr(limits, "EDIT_WAIT_SECONDS", 60)


def _removing_projects():
    """Projects answer for each other, so those of one test must not stay in the shared engine for the next."""
    before = {it for each in _SHARED for it in each.services.projects.all()}
    yield
    for projects in (each.services.projects for each in _SHARED):
        for project in set(projects.all()) - before:
            projects.remove(project)


_after_each_test = pytest.fixture(autouse=True, name="_after_each_test")(_removing_projects)
_after_each_module = pytest.fixture(autouse=True, scope="module", name="_after_each_module")(_removing_projects)


@pytest.fixture
def root(tmp_path):
    """A folder for the test's project."""
    folder = tmp_path.resolve() / "shop"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    """Shared, without vectors, so that tests share a parser process. Tests of `*` or of faults use `new_engine`."""
    with contextlib.closing(Engine(tmp_path_factory.mktemp("home"))) as shared:
        _SHARED.append(shared)
        yield shared
        _SHARED.clear()


@pytest.fixture
def new_engine(tmp_path):
    """`new_engine(embedder="hash")` starts an engine on this test's own data folder."""
    with contextlib.ExitStack() as stack:
        yield lambda home=tmp_path / "home", **chosen: stack.enter_context(contextlib.closing(Engine(home, **chosen)))


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """A shared daemon process with the hash embedder."""
    with Daemon(tmp_path_factory.mktemp("daemon")) as shared:
        yield shared


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """One prepared model for all tests that need it. Link a data folder's `models` to it."""
    snapshot_of(GEMMA)
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "models"
    folder.mkdir(exist_ok=True)
    return folder
