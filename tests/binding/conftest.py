from functools import partial

import pytest

from tests.binding.markers import check_references


@pytest.fixture
def check(engine, root):
    """`check(text)` indexes the marked files in `text` and compares their references; see `markers`."""
    return partial(check_references, engine, root)
