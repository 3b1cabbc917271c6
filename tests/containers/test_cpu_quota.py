import os

import pytest

from code_context.platform.resources import usable_cpus


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "400000 100000"}, 4),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "10000 100000"}, 1),
        ({"cpu.max": "50000000 100000"}, 100),
        ({"cpu.max": "max 100000"}, 100),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 100),
        ({}, 100),
    ],
    ids=str,
)
def test_the_cgroup_quota_counts_on_a_host_with_100_cores(tmp_path, monkeypatch, files, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(100)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, value in files.items():
        (tmp_path / name).write_text(f"{value}\n")
    assert usable_cpus(tmp_path) == expected
