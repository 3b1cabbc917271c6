"""The official conformance suite, Inspector and TypeScript SDK against a daemon. `.ci/conformance` installs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from code_context.tools.catalogue import PROFILES

pytestmark = pytest.mark.conformance

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "code-context-ci/conformance"
OLD, NEW = "2025-11-25", "2026-07-28"
# The suite's other scenarios call tools, prompts and resources of its own, or features that are not offered.
SCENARIOS = [
    ("server-initialize", OLD),
    ("ping", OLD),
    *((name, revision) for revision in (OLD, NEW) for name in ("tools-list", "prompts-list", "resources-list")),
    ("completion-complete", NEW),
    ("dns-rebinding-protection", OLD),
    ("server-stateless", NEW),
    ("caching", NEW),
    ("http-header-validation", NEW),
    ("sep-2164-resource-not-found", NEW),
]
# Checks within those scenarios that need the suite's own tools.
NEED_FIXTURES = {"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"}


@pytest.fixture
def node(daemon, tmp_path):
    assert (CACHE / "installed").exists(), "run .ci/conformance first"

    def run(script, *arguments):
        environment = daemon.environment | {"HOME": str(tmp_path)}
        command = [CACHE / "node/bin/node", CACHE / "node_modules/.bin" / script, *arguments]
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture
def project(daemon, root):
    return daemon.add(root, {"shop.py": "def total(): ...\n"})


def printed(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("scenario", "revision"), SCENARIOS)
def test_the_conformance_suite(daemon, node, tmp_path, scenario, revision):
    options = ["--url", f"{daemon.url}/mcp", "--scenario", scenario, "--spec-version", revision, "-o", tmp_path]
    done = node("conformance", "server", *options)
    checks = [check for report in tmp_path.glob("*/checks.json") for check in json.loads(report.read_text())]
    assert any(check["status"] == "SUCCESS" for check in checks), done.stdout + done.stderr
    assert not [it for it in checks if it["status"] in ("FAILURE", "WARNING") and it["id"] not in NEED_FIXTURES]


@pytest.mark.parametrize(("profile", "era"), [("full", "modern"), ("minimal", "legacy")])
def test_the_inspector_finds_every_schema_portable(daemon, node, profile, era):
    url = daemon.url + PROFILES[profile].route
    done = node(
        "mcp-inspector",
        "--cli",
        url,
        "--transport",
        "http",
        "--protocol-era",
        era,
        "--method",
        "tools/list",
        "--strict",
    )
    assert [tool["name"] for tool in printed(done)["tools"]] == [tool.name for tool in PROFILES[profile].tools]
    assert not done.stderr


def test_the_inspector_calls_a_tool(daemon, node, project):
    call = ["--tool-name", "find_symbol", "--tool-arg", f"project_id={project}", "symbol=total", "limit=1"]
    done = node("mcp-inspector", "--cli", f"{daemon.url}/mcp", "--method", "tools/call", *call)
    assert printed(done)["content"][0]["text"].startswith("shop.py:1")


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_the_typescript_sdk(daemon, node, project, transport):
    target = [f"{daemon.url}/mcp"] if transport == "http" else [sys.executable, "-P", "-m", "code_context", "stdio"]
    seen = printed(node(Path(__file__).with_name("sdk_client.mjs"), CACHE, project, *target))
    assert seen["instructions"] == PROFILES["core"].instructions
    assert seen["tools"] == [tool.name for tool in PROFILES["core"].tools]
    assert seen["found"]["content"][0]["text"].startswith("shop.py:1")
    assert seen["progress"]
    assert seen["refused"]["isError"]
    assert "target: total" in seen["prompt"]["messages"][0]["content"]["text"]
    assert seen["templates"] == 4
    assert "1 file" in seen["resource"]["contents"][0]["text"]
