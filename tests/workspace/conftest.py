import json
import sys

import pytest

from code_context.workspace.trust import declared_in
from tests.support import write_files


@pytest.fixture
def trust(engine, root):
    """`trust(test="print(1)")` makes each Python script a command, and pins them as the `trust` command would."""

    def pin(timeout=300, **scripts):
        lines = [f"{name} = {json.dumps([sys.executable, '-c', script])}" for name, script in scripts.items()]
        write_files(root, {".code-context.toml": "\n".join([f"command_timeout = {timeout}", "[commands]", *lines])})
        engine.services.workspace.trust.pin(root, declared_in(root))

    return pin
