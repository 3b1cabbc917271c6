"""What agents are told: tool lists, instructions, prompts and resources."""

import asyncio
import json
import re
from pathlib import Path

import pytest
from mcp import Client, MCPError, types

from code_context import limits
from code_context.cli.setup.clients import CLIENTS
from code_context.server import resources
from code_context.server.prompts import PROMPTS, tool_of
from code_context.tools.catalogue import ALL, FULL, PROFILES
from code_context.tools.discovery import PHRASES
from tests.support import Daemon, commit, write_files

EVERY_PROFILE = pytest.mark.parametrize("profile", PROFILES)
TOOLS = {tool.name: tool for tool in ALL}
SHOP = """
    #- billing/tax.py
    def sales_tax(amount, region):
        return amount * RATES[region]

    #- billing/invoice.py
    from billing.tax import sales_tax

    def total(amount):
        return amount + sales_tax(amount, "EU")
"""
# Model-labelled.
TASKS = {
    "find_symbol": ["where is this function defined", "jump to the declaration of UserStore"],
    "find_references": [
        "who uses parse_config",
        "all the places where Cart.total is used",
    ],
    "plan_rename": ["I want to rename a method"],
    "search_text": ["grep for TODO", "lines matching a regular expression", "where does the string 'bad token' occur"],
    "search_code": ["where is rate limiting implemented", "what causes this traceback"],
    "get_chunk": ["read the source of that hit"],
    "get_outline": ["what does this file define", "show the folder structure", "list the methods of a class"],
    "get_context": ["gather the relevant code for adding coupons"],
    "trace_calls": ["who calls send_mail", "how does a request reach the database", "show the call graph of main"],
    "analyze_impact": ["what breaks if I change this signature", "which tests should I run", "is it safe to drop x"],
    "get_overview": ["summarise the architecture", "what frameworks does it use", "list the HTTP endpoints"],
    "get_dependencies": ["what imports this module", "are there circular imports"],
    "find_dead_code": ["find unused functions", "what is never called"],
    "get_changes": ["what did I change", "what has changed since main", "uncommitted work"],
    "search_history": ["who wrote this and why", "when was this bug introduced", "recent commits about caching"],
    "query_index": ["how many classes are there", "the ten longest functions"],
    "get_index_status": ["is the index ready", "why is my file skipped"],
    "list_projects": ["which projects are registered"],
    "recall_notes": ["what did we learn in the previous session"],
    "list_checkpoints": ["list my checkpoints"],
    "record_note": ["remember this for later"],
    "restore_checkpoint": ["undo my edits"],
}


def over_mcp(daemon, use, profile="core", mode="2026-07-28"):
    async def connected():
        async with Client(daemon.url + PROFILES[profile].route, mode=mode) as client:
            try:
                return await use(client)
            except MCPError as error:
                return error

    return asyncio.run(connected())


def read(daemon, uri):
    return over_mcp(daemon, lambda client: client.read_resource(uri)).contents[0].text


def tools_named_in(text):
    """Anything spelt like a tool's name counts, so that a misspelt one is caught too."""
    verbs = "|".join({name.partition("_")[0] for name in TOOLS})
    return set(re.findall(rf"\b(?:{verbs})_[a-z_]+", text))


def offered(profile):
    return {tool.name for tool in PROFILES[profile].tools}


@pytest.mark.parametrize(("profile", "count", "most"), [("core", 17, 10_000), ("minimal", 4, 3_000)])
def test_a_tool_list_is_small(daemon, profile, count, most):
    listed = over_mcp(daemon, lambda client: client.list_tools(), profile)
    assert len(listed.tools) == count
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < most


@EVERY_PROFILE
def test_the_first_512_characters_of_the_instructions_stand_alone(daemon, profile):
    async def instructions(client):
        return client.instructions

    whole = over_mcp(daemon, instructions, profile, "legacy")
    first_paragraph = whole.partition("\n")[0]
    assert len(first_paragraph) <= 512
    assert first_paragraph.endswith(".")
    assert "absolute path as project_id" in first_paragraph
    assert {"search_code", "get_chunk"} <= tools_named_in(first_paragraph) == tools_named_in(whole)
    assert len(whole) < 1024


@EVERY_PROFILE
def test_instructions_descriptions_prompts_and_the_guide_name_only_tools_on_offer(daemon, profile):
    async def texts(client):
        found = [client.instructions, (await client.read_resource("code-context://guide")).contents[0].text]
        for prompt in (await client.list_prompts()).prompts:
            given = await client.get_prompt(prompt.name, {prompt.arguments[0].name: "x"})
            found.append(given.messages[0].content.text)
        return found

    found = over_mcp(daemon, texts, profile, "legacy")
    assert len(found) == 2 + 7
    assert tools_named_in(found[1]) == offered(profile)
    for text in found:
        assert set() < tools_named_in(text) <= offered(profile)


def test_prompts_spell_each_call_as_its_tool_takes_it():
    for call in (call for prompt in PROMPTS for step in prompt.steps for call in step.calls):
        arguments = re.findall(r"(?:\(|, )(\w+)(?=[=,)])", call.partition(")")[0] + ")")
        assert set(arguments) <= set(TOOLS[tool_of(call)].arguments.model_fields), call


def test_under_the_minimal_profile_each_step_discovers_its_tool(engine):
    steps = {step for prompt in PROMPTS for step in prompt.steps if "discover_tools" in step.render(offered("minimal"))}
    assert steps
    found = {step.goal: engine.discover_tools(step.goal).tools[0].name for step in steps}
    assert found == {step.goal: tool_of(step.calls[0]) for step in steps}


def test_a_prompt_carries_its_argument_as_it_was_given(daemon):
    error = 'KeyError: {task} "%s"\n  File "a.py", line 3'
    given = over_mcp(daemon, lambda client: client.get_prompt("debug_error", {"error": error}))
    assert error in given.messages[0].content.text
    assert (
        "since: HEAD" in over_mcp(daemon, lambda client: client.get_prompt("review_changes")).messages[0].content.text
    )


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("debug", {}, "Choose from onboard_repository"),
        ("debug_error", {"error": " "}, "needs error"),
        ("debug_error", {"eror": "x"}, "Its one argument is error"),
        ("debug_error", {"error": "x" * (limits.QUERY_CHARACTERS + 1)}, "at most"),
    ],
    ids=["unknown", "blank", "misspelt", "too-long"],
)
def test_a_wrong_prompt_request_says_why(daemon, name, arguments, cause):
    error = over_mcp(daemon, lambda client: client.get_prompt(name, arguments))
    assert error.code == types.INVALID_PARAMS
    assert cause in error.message


def test_a_projects_resources_are_current(daemon, root):
    name = daemon.call("register_project", path=str(commit(write_files(root, SHOP))), project_id="中文-shop")[
        "project_id"
    ]
    base = "code-context://projects/%E4%B8%AD%E6%96%87-shop"
    assert f"{name}  {root}" in read(daemon, "code-context://projects")
    assert "billing" in read(daemon, f"{base}/summary")
    assert "files by language: python 2" in read(daemon, f"{base}/statistics")
    assert "sales_tax" in read(daemon, f"{base}/key-symbols").splitlines()[1]
    assert "discount" not in read(daemon, f"{base}/changed-symbols")
    write_files(root, {"billing/offers.py": "def discount(): ..."})
    assert "discount" in read(daemon, f"{base}/changed-symbols")
    reference = types.ResourceTemplateReference(uri=resources.TEMPLATES[0].uri_template)
    completed = over_mcp(daemon, lambda client: client.complete(reference, {"name": "project_id", "value": "中文-s"}))
    assert completed.completion.values == [name]


def test_resources_are_listed_in_pages_without_indexing_anything(tmp_path):
    async def every_page(client):
        pages = [await client.list_resources()]
        while cursor := pages[-1].next_cursor:
            pages.append(await client.list_resources(cursor=cursor))
        return pages

    with Daemon(tmp_path / "home", embedder="none") as daemon:
        for number in range(30):
            daemon.add(tmp_path / f"shop{number}")
        pages = over_mcp(daemon, every_page)
        assert {it["state"] for it in daemon.call("list_projects")["projects"]} == {"not_started"}
    uris = [resource.uri for page in pages for resource in page.resources]
    assert (len(pages), len(uris), len(set(uris))) == (2, 2 + 30 * 4, 2 + 30 * 4)


@pytest.mark.parametrize(
    ("uri", "cause"),
    [("file:///etc/passwd", "Choose from"), ("code-context://projects/nowhere/statistics", "unknown_project")],
)
def test_an_unknown_resource_says_why(daemon, uri, cause):
    error = over_mcp(daemon, lambda client: client.read_resource(uri))
    assert (error.code, error.data) == (types.INVALID_PARAMS, {"uri": uri})
    assert cause in error.message


def test_plain_words_discover_the_right_tool_first(engine):
    wanted = {task: name for name, tasks in TASKS.items() for task in tasks}
    assert {task: engine.discover_tools(task).tools[0].name for task in wanted} == wanted


def test_every_tool_can_be_discovered_by_its_name_and_has_phrases(engine):
    assert set(PHRASES) == {tool.name for tool in FULL}
    for tool in FULL:
        card = engine.discover_tools(f"how do I call {tool.name}?").tools[0]
        assert (card.name, card.read_only) == (tool.name, tool.effect == "reads")
        assert (json.dumps(tool.input_schema, separators=(",", ":")) in card.render()) == card.read_only


@pytest.mark.parametrize("task", ["zebra", "who calls main"])
def test_whatever_the_words_every_tool_that_reads_is_shown_with_its_arguments(engine, task):
    text = engine.discover_tools(task).render()
    assert text.startswith("No tool stands out") == (task == "zebra")
    assert set(re.findall(r"^(\w+_\w+)[(:]", text, re.MULTILINE)) == {it.name for it in FULL if it.effect == "reads"}
    assert "find_symbol(project_id, symbol, package?): Where" in text
    assert len(text) < 4000


def test_the_manual_lists_each_client_profile_prompt_and_resource():
    manual = (Path(__file__).parents[2] / "docs/clients.md").read_text()
    rows = dict(re.findall(r"^\| `([^`]+)` \|(.*)", manual, re.MULTILINE))
    uris = ["code-context://guide", "code-context://projects", *(it.uri_template for it in resources.TEMPLATES)]
    assert set(rows) == {*CLIENTS, *PROFILES, *(prompt.name for prompt in PROMPTS), *uris}
    assert all(f"`{prompt.argument}`" in rows[prompt.name] for prompt in PROMPTS)
    assert all(f"`{profile.route}`" in rows[name] for name, profile in PROFILES.items())
    assert all(f"`{file}`" in rows[name] for name, client in CLIENTS.items() for file in client.project_files[:1])
    assert tools_named_in(manual) - set(rows) <= set(TOOLS)
