"""`scripts/run` in a small checkout, with real pip and wheels that hold next to nothing. No index is asked."""

import contextlib
import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import code_context
from code_context.embedding import local
from code_context.embedding.backend import EmbeddingFailed
from code_context.installation import Installation
from code_context.platform.locks import lock_if_free
from code_context.processes import environment_without_settings
from code_context.settings import Settings
from tests.support import eventually, write_files
from tests.systems import IS_WINDOWS, IS_WINE, posix_only

PACKAGE = Path(code_context.__file__).parent
MANIFEST = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
dependencies = ["faiss-cpu"]
[project.optional-dependencies]
languages = ["tree-sitter-language-pack"]
embedding = ["openvino", "sentence-transformers", "torch"]
"""
BACKEND = """
import shutil
def build_editable(folder, *_, **__):
    shutil.copy("own-1-py3-none-any.whl", folder)
    return "own-1-py3-none-any.whl"
"""


def add_wheel(folder, name, version="1", files=None):
    stem = f"{name.replace('-', '_')}-{version}"
    about = {"METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n", "RECORD": ""}
    about["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for path, text in ({f"{stem}.dist-info/{it}": text for it, text in about.items()} | (files or {})).items():
            wheel.writestr(path, text)


@pytest.fixture
def checkout(tmp_path):
    folder = write_files(tmp_path.resolve() / "my clone", {"pyproject.toml": MANIFEST, "backend.py": BACKEND})
    shutil.copytree(PACKAGE.parent / "scripts", folder / "scripts", ignore=shutil.ignore_patterns("benchmarks"))
    shutil.copytree(PACKAGE / "platform", folder / "code_context/platform")
    for name in ("__init__.py", "installation.py"):
        shutil.copy(PACKAGE / name, folder / "code_context")
    write_files(folder, {"code_context/__main__.py": "import sys; print(sys.argv[1:])"})
    add_wheel(folder, "own")
    (folder / "wheels").mkdir()
    add_wheel(folder / "wheels", "faiss-cpu", files={"faiss.py": ""})
    return folder


def run(checkout, *command):
    environment = {name: value for name, value in environment_without_settings().items() if name[:4] != "PIP_"}
    environment |= {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "PIP_FIND_LINKS": (checkout / "wheels").as_uri(),
    }
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_the_program_runs_at_once_and_does_without_what_has_no_wheel(checkout):
    installation = Installation(checkout / ".venv")
    command = (
        [sys.executable, "-I", checkout / "scripts/install.py"] if IS_WINDOWS else [checkout / "scripts/run", "a b"]
    )

    first = run(checkout, *command)
    assert first.stdout == ("" if IS_WINDOWS else "['a b']\n")
    assert "the extra grammars have no build" in first.stderr
    assert "follow in the background" in first.stderr
    eventually(lambda: installation.note().stage != "installing", 300)
    assert installation.note().stage == "unavailable", installation.log_file.read_text()
    assert "search goes by words alone" in run(checkout, *command).stderr
    assert run(checkout, *command).stderr == ""

    add_wheel(checkout / "wheels", "sentence-transformers")
    add_wheel(checkout / "wheels", "torch", "2.13.0+cpu")
    installation.write("failed", "It was long ago.")
    (checkout / ".venv/installed-languages").touch()
    assert "follow in the background" in run(checkout, *command).stderr
    eventually((checkout / ".venv/installed-embedding,languages").exists, 300)
    assert installation.note() is None
    assert "OpenVINO has no build" in installation.log_file.read_text()
    assert run(checkout, *command).stderr == ""


@pytest.mark.external
@pytest.mark.skipif(IS_WINE, reason="PowerShell is tried on Linux")
def test_powershell_installs_and_passes_each_argument_on(checkout):
    words = ["call", '{"symbol": "a b"}', "*.py", "--limit"]
    shell = "powershell" if IS_WINDOWS else "pwsh"
    script = ["-NoProfile", "-ExecutionPolicy", "Bypass", "-File", checkout / "scripts/run.ps1"]
    assert run(checkout, shell, *script, *words).stdout == f"{words}\n"
    eventually(lambda: Installation(checkout / ".venv").note().stage != "installing", 300)


@posix_only
def test_a_newer_python_is_found_beside_an_old_python3(checkout, tmp_path):
    old = write_files(tmp_path / "bin", {"python3": "#!/bin/sh\nexit 1\n"})
    (old / "python3").chmod(0o755)
    (old / "python3.13").symlink_to(os.path.realpath(sys.executable))
    for tool in ("dirname", "readlink"):
        (old / tool).symlink_to(shutil.which(tool))
    command = [checkout / "scripts/python", "-c", "import sys; print(sys.executable)"]
    assert subprocess.check_output(command, env={"PATH": str(old)}, text=True) == f"{old}/python3.13\n"


def test_the_daemon_waits_for_the_installer_and_passes_on_its_failure(tmp_path, monkeypatch):
    installation = Installation(tmp_path)
    monkeypatch.setattr(local, "Installation", lambda: installation)
    monkeypatch.setattr(local, "REQUIRED_PACKAGES", ("not_installed",))
    installation.write("installing", "downloading torch")
    with ThreadPoolExecutor() as pool, contextlib.closing(local.LocalBackend(Settings(home=tmp_path))) as backend:
        fetching = pool.submit(backend.fetch)
        eventually(lambda: backend.activity == "installing the model's libraries: downloading torch")
        installation.write("unavailable", "There is no build.")
        with pytest.raises(EmbeddingFailed, match="There is no build"):
            fetching.result()
        assert backend.activity == ""


def test_an_installer_that_was_killed_is_not_waited_for(tmp_path, monkeypatch):
    installation = Installation(tmp_path)
    installation.write("installing", "unpacking")
    monkeypatch.setattr("code_context.installation._STARTING_SECONDS", -1)
    with lock_if_free(installation.lock_file):
        assert installation.note().stage == "installing"
    assert "cut short" in eventually(lambda: installation.note().stage == "failed" and installation.note()).text


def test_without_faiss_search_goes_by_words_and_status_says_why(new_engine, root, monkeypatch):
    monkeypatch.setattr("code_context.installation.find_spec", lambda _: None)
    engine = new_engine(embedder="hash")
    shop = engine.add(root, {"a.py": "def serve(): ...\n"})
    assert engine.search_code(shop, "serve").hits
    assert "vectors: off (FAISS has no build for this system" in engine.get_index_status(shop).render()
