"""The manual says what the code does, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from code_context.settings import PREFIX, Settings
from code_context.tools.catalogue import ALL
from scripts import reference

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "run .venv/bin/python scripts/reference.py"


@each_page
def test_links_lead_to_files_and_headings_that_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), target


@each_page
def test_settings_that_a_page_names_exist(page):
    containers = "".join(file.read_text() for file in CHECKOUT.glob(".env*.example"))
    known = {PREFIX + name.upper() for name in Settings.model_fields} | set(re.findall(rf"{PREFIX}\w+", containers))
    assert set(re.findall(rf"{PREFIX}[A-Z]\w*", page.read_text())) <= known


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_every_tool_is_explained_outside_the_reference():
    manual = "".join(page.read_text() for page in PAGES if page != reference.PAGE)
    assert [tool.name for tool in ALL if tool.name not in manual] == []
