import subprocess

import pytest

from code_context.tools.hook import hook
from tests.support import write_files


class Agent:
    """Works in an indexed project. Each action returns what the hook then tells it, without the opening words."""

    def __init__(self, engine, root):
        self.engine, self.root = engine, root

    def opens(self, files):
        self.engine.get_outline(self.engine.add(self.root, files))
        return self

    def edits(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        write_files(self.root, {path: text.replace(old, new, 1)})
        return self.told("Edit", {"file_path": str(self.root / path)}, {})

    def runs(self, command):
        done = subprocess.run(["bash", "-c", command], cwd=self.root, capture_output=True, text=True, input="")
        return self.told("Bash", {"command": command}, {"stdout": done.stdout})

    def told(self, tool, given, response, call=None, **more):
        event = {"session_id": "one", "cwd": str(self.root), "tool_name": tool, "tool_input": given} | more
        text = hook.run(call or self.engine.call, {"event": event | {"tool_response": response}}).text
        assert len(text) <= 400
        return text.removeprefix("code-context: ")


@pytest.fixture
def agent(engine, root):
    return Agent(engine, root)
