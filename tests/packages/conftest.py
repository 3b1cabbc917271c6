import pytest

from tests.support import write_files


@pytest.fixture
def home(root, monkeypatch):
    """An empty home folder, in which package managers keep their libraries."""
    folder = write_files(root.parent / "home", {})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("GOPATH", "GOMODCACHE", "CARGO_HOME", "GEM_HOME", "GEM_PATH", "GRADLE_USER_HOME", "COURSIER_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PUB_CACHE", raising=False)
    return folder
