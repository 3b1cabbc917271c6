"""What the container files must agree on, checked without Compose."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from code_context.cli import container
from code_context.settings import Settings
from tests.containers.sandbox import REPOSITORY, image

COMPOSE_FILES = ("compose.yaml", "compose.mps.yaml")


def found(pattern, *files):
    return {name for file in files for name in re.findall(pattern, (REPOSITORY / file).read_text(), re.MULTILINE)}


def settings_with_an_effect():
    daemon = {name.upper() for name in Settings.model_fields}
    script = found(r"\$\(setting (\w+)\)", "scripts/start-mps-v3.sh")
    # A line that only passes a variable on to the container does not make it a setting.
    compose_lines = found(r"^(?! *CODE_CONTEXT_).*", *COMPOSE_FILES)
    return daemon | script | set(re.findall(r"\$\{CODE_CONTEXT_(\w+)", "\n".join(compose_lines)))


@pytest.mark.parametrize(
    "file", [".env.example", ".env.mps.example", *COMPOSE_FILES, "docker/Dockerfile", "docs/containers.md"]
)
def test_only_real_settings_are_named(file):
    named = found(r"CODE_CONTEXT_(\w+)", file)
    assert named
    assert named - settings_with_an_effect() == set()


@pytest.mark.parametrize("example", [".env.example", ".env.mps.example"])
def test_each_line_of_an_example_is_read_by_compose_and_documented(example):
    assigned = found(r"^#?(\w+)=", example)
    assert assigned
    assert assigned <= found(r"\$\{(\w+)", *COMPOSE_FILES)
    assert assigned <= found(r"`(CODE_CONTEXT_\w+)`", "docs/containers.md")


def requirements(*options):
    command = [sys.executable, "docker/requirements.py", *options]
    return subprocess.check_output(command, cwd=REPOSITORY, text=True).splitlines()


def test_torch_is_installed_apart_and_nothing_else_is_left_out():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    (torch,) = requirements("--only", "torch")
    assert torch.startswith("torch>=")
    assert sorted([torch, *requirements("--without", "torch")]) == sorted(
        project["dependencies"] + extras["embedding"] + extras["languages"]
    )


def test_the_build_is_sent_only_what_it_copies():
    copied = {
        path.split("/")[0]
        for paths in found(r"^COPY (?!--from)(?:--\S+ )*(.+) \S+$", "docker/Dockerfile")
        for path in paths.split()
    }
    assert found(r"^\*$", ".dockerignore")
    assert found(r"^!(.+)", ".dockerignore") == copied


@pytest.mark.parametrize("target", ["cpu", "gpu"])
def test_the_data_and_the_model_cache_are_on_the_volume(target):
    (volume,) = found(r"- data:(.+)", "compose.yaml")
    environment = image(target)["ENV"]
    assert all(environment[name].startswith(f"{volume}/") for name in ("CODE_CONTEXT_HOME", "HF_HOME"))
    assert found(r"--mode=1777 (\S+)", "docker/Dockerfile") == {volume}
    assert Path(container.TOKEN_PATH).parent == Path(environment["CODE_CONTEXT_HOME"])
    assert found(r"^    name: (.+)", *COMPOSE_FILES) == {container.VOLUME}
