"""The real entrypoint, as a non-root user on a read-only root."""

import pytest

from tests.containers.sandbox import LIMITED, Container, service

pytestmark = pytest.mark.external

UNLIMITED = {"memory.max": "max"}
GPU_DEVICE = ["--ro-bind", "/dev/null", "/dev/nvidiactl"]


def run(folder, cgroup=LIMITED, membership="0::/", extra=(), **settings):
    (folder / "projects").mkdir(exist_ok=True)
    # A stand-in for /proc, since a process cannot choose what its own /proc/self/cgroup says.
    (folder / "proc/self").mkdir(parents=True)
    (folder / "proc/self/cgroup").write_text(f"{membership}\n")
    extra = ["--ro-bind", folder / "proc", "/proc", *extra]
    return Container(service(PROJECTS_ROOT=folder / "projects", **settings), folder, cgroup, extra).run("echo", "ran")


def check_refused(result, message):
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Refusing to start.")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("membership", "cgroup"),
    [
        ("0::/", LIMITED),
        ("0::/docker/3f9a", {"docker/3f9a/memory.max": 2**30}),
        ("0::/pod/3f9a", {"pod/memory.max": 2**30, "pod/3f9a/memory.max": "max"}),
        ("4:memory:/docker/3f9a\n1:cpu,cpuacct:/docker/3f9a\n0::/", {"memory/memory.limit_in_bytes": 2**30}),
    ],
    ids=["v2", "v2 in the host's namespace", "v2 limited from above", "v1"],
)
def test_a_memory_limit_lets_the_command_run(tmp_path, membership, cgroup):
    result = run(tmp_path, cgroup, membership)
    assert (result.stdout, result.stderr) == ("ran\n", "")


@pytest.mark.parametrize(
    ("membership", "cgroup"),
    [
        ("0::/", UNLIMITED),
        ("0::/", {}),
        ("0::/docker/3f9a", {"docker/3f9a/memory.max": "max", "docker/other/memory.max": 2**30}),
        ("4:memory:/docker/3f9a", {"memory/memory.limit_in_bytes": 2**63 - 4096}),
        ("4:memory:/docker/3f9a", {"memory/memory.limit_in_bytes": 2**63 - 65536}),
    ],
    ids=["v2", "no controller", "a neighbour's limit", "v1", "v1 with 64 KiB pages"],
)
def test_no_memory_limit_is_refused(tmp_path, membership, cgroup):
    check_refused(run(tmp_path, cgroup, membership), "no cgroup memory limit")


@pytest.mark.parametrize("device", ["auto", "cuda", "cuda:1"])
def test_another_device_is_refused(tmp_path, device):
    check_refused(run(tmp_path, DEVICE=device), f"CODE_CONTEXT_DEVICE is {device}")


def test_a_gpu_given_to_the_cpu_container_is_refused(tmp_path):
    check_refused(run(tmp_path, extra=GPU_DEVICE), "Remove --gpus")


def test_the_override_starts_with_a_warning_for_each_missing_bound(tmp_path):
    result = run(tmp_path, UNLIMITED, extra=GPU_DEVICE, DEVICE="cuda", ALLOW_UNBOUNDED=1)
    assert result.stdout == "ran\n"
    assert [line[:8] for line in result.stderr.splitlines()] == ["WARNING:"] * 3


@pytest.mark.parametrize(("value", "message"), [("0", "no cgroup memory limit"), ("maybe", "Wrong setting")])
def test_only_a_true_override_counts(tmp_path, value, message):
    check_refused(run(tmp_path, UNLIMITED, ALLOW_UNBOUNDED=value), message)


def test_a_volume_that_this_uid_cannot_write_is_refused(tmp_path):
    (tmp_path / "volume/data").mkdir(parents=True)
    (tmp_path / "volume/data").chmod(0o500)
    check_refused(run(tmp_path, ALLOW_UNBOUNDED=1), "cannot write to /var/lib/code-context/data")


def test_a_projects_root_that_this_uid_cannot_read_is_refused(tmp_path):
    (tmp_path / "projects").mkdir(mode=0o400)
    check_refused(run(tmp_path), "CODE_CONTEXT_UID")
