"""A small seeded run of `scripts/benchmark renames`, in the one project that needs only PyPI."""

import pytest

from scripts.benchmarks.renames import SUBJECTS, trials


@pytest.mark.external
def test_a_real_project_passes_its_tests_after_each_rename(engine, tmp_path):
    done = trials(engine, SUBJECTS["python"], 12, 0, tmp_path)
    assert [it for it in done if it.outcome == "failed" or it.came_back is False] == []
    assert sum(it.outcome == "passed" for it in done) >= 6
