"""What the real Compose makes of the files."""

import re

import pytest

from code_context.settings import Settings
from tests.containers.sandbox import REPOSITORY, compose, image, resolve, service

pytestmark = pytest.mark.external

GIB = 2**30
ROOT = "/home/user/my code"
REQUIRED = {"PROJECTS_ROOT": ROOT, "MPS_PIPE": "/mps/pipe"}
FILES = {"compose.yaml": ".env.example", "compose.mps.yaml": ".env.mps.example"}
LIMITS = ("mem_limit", "memswap_limit", "mem_reservation", "cpus", "pids_limit", "shm_size")

each_file = pytest.mark.parametrize("file", FILES)


def limits(resolved):
    return [float(resolved[key]) for key in LIMITS]


@each_file
def test_the_defaults_are_bounded_unprivileged_and_on_loopback(file):
    resolved = service(file, FILES[file], **REQUIRED)
    assert limits(resolved) == [8 * GIB, 8 * GIB, 2 * GIB, 4, 256, GIB / 4]
    assert (resolved["read_only"], resolved["cap_drop"], resolved["user"]) == (True, ["ALL"], "1000:1000")
    assert resolved["security_opt"] == ["no-new-privileges:true"]
    assert not resolved.keys() & {"privileged", "cap_add", "devices", "deploy", "runtime", "ipc", "network_mode"}
    assert [(port["host_ip"], port["published"], port["target"]) for port in resolved["ports"]] == [
        ("127.0.0.1", "7438", 7438)
    ]


@each_file
def test_projects_keep_their_path_read_only_and_both_containers_share_the_data(file):
    project = resolve(file, **REQUIRED)
    mounts = {mount["target"]: mount for mount in project["services"]["code-context"]["volumes"]}
    assert (mounts[ROOT]["source"], mounts[ROOT]["read_only"]) == (ROOT, True)
    assert not mounts[ROOT]["bind"].get("create_host_path")
    assert project["volumes"][mounts["/var/lib/code-context"]["source"]]["name"] == "code-context-data"


def test_only_the_gpu_container_has_a_gpu():
    cpu, gpu = (service(file, **REQUIRED) for file in FILES)
    assert "gpus" not in cpu
    assert cpu["environment"]["CODE_CONTEXT_DEVICE"] == "cpu"
    assert gpu["gpus"][0]["device_ids"] == ["0"]
    assert gpu["build"]["args"] == {"BASE": "nvcr.io/nvidia/pytorch:26.09-py3"}
    assert [image(resolved["build"]["target"])["ENTRYPOINT"][-1] for resolved in (cpu, gpu)] == ["cpu", "gpu"]


def test_each_limit_follows_the_env_file(tmp_path):
    settings = {"MEMORY": "3g", "MEMORY_RESERVATION": "1g", "CPUS": 1.5, "PIDS": 99, "SHARED_MEMORY": "1g"}
    settings |= {"UID": 501, "GID": 20, "PORT": 9000, "PROJECTS_ROOT": "${HOME}/code"}
    (tmp_path / "env").write_text("".join(f"CODE_CONTEXT_{name}={value}\n" for name, value in settings.items()))
    resolved = service(env_file=tmp_path / "env")
    assert limits(resolved) == [3 * GIB, 3 * GIB, GIB, 1.5, 99, GIB]
    assert (resolved["user"], resolved["ports"][0]["published"]) == ("501:20", "9000")
    assert resolved["volumes"][0]["target"] == "/home/user/code"
    assert int(service(env_file=tmp_path / "env", MEMORY_WITH_SWAP="5g")["memswap_limit"]) == 5 * GIB


@each_file
def test_the_examples_show_the_true_defaults(file, tmp_path):
    uncommented = re.sub(r"^#(?=CODE_CONTEXT_)", "", (REPOSITORY / FILES[file]).read_text(), flags=re.MULTILINE)
    (tmp_path / "env").write_text(uncommented)
    assert service(file, tmp_path / "env", **REQUIRED) == service(file, **REQUIRED)


def test_every_daemon_setting_reaches_the_container_or_is_fixed_by_the_image(tmp_path):
    (tmp_path / "env").write_text("CODE_CONTEXT_TOKEN=from-the-file\nCODE_CONTEXT_HOME=/on/the/host\n")
    given = service("compose.mps.yaml", tmp_path / "env", **REQUIRED)["environment"]
    of_the_daemon = Settings.model_fields.keys() - {"hook_seconds"}  # Hooks run on the host.
    assert {f"CODE_CONTEXT_{name.upper()}" for name in of_the_daemon} <= {*given, *image("gpu")["ENV"]}
    assert given["CODE_CONTEXT_TOKEN"] == "from-the-file"
    assert "CODE_CONTEXT_HOME" not in given


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [("compose.yaml", {}, "absolute path"), ("compose.mps.yaml", {"PROJECTS_ROOT": ROOT}, "start-mps-v3.sh")],
)
def test_a_missing_value_is_refused_with_its_remedy(file, settings, message):
    result = compose("--env-file", FILES[file], "--file", file, "config", **settings)
    assert result.returncode != 0
    assert message in result.stderr
