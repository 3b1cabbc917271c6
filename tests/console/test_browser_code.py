"""The console's pages about code: symbols, dependencies, routes, renames, lists of hits and maps."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.pages import address, press, section
from tests.packages.installed import SITE, pip
from tests.support import write_files

pytestmark = pytest.mark.browser

OVERLOADS = """class Money {
  String format(int cents) { return "zebra"; }
  String format(String text) { return "walrus"; }
}
"""
APP = '''
    #- app.py
    from flask import Flask
    from mailer import Sender, deliver

    app = Flask(__name__)

    @app.route("/carts/empty", methods=["GET", "POST"])
    def empty_cart():
        """Forget it all.
        if empty_cart is asked twice, nothing happens.
        """
        deliver("emptied")

    @app.get("/health")
    def health(): ...

    class Loud(Sender):
        def send(self): ...
    #- jobs.py
    from app import empty_cart

    empty_cart()
    #- web/cart.js
    export const clear = () => fetch("/carts/empty", { method: "POST" });
    #- README.md
    # Baskets of plenty
    Call empty_cart.
    #- .env
    KEY=1
'''


@pytest.fixture
def show(page, daemon, root):
    """Write files into the test's project, and open a view of it."""

    def show(files, view, /, **values):
        page.goto(address(daemon, view, project=daemon.add(root, files), **values))

    yield show
    daemon.call("remove_project", project_id=str(root))


def test_an_overloads_hit_opens_it_and_its_address_outlasts_edits(page, show, root):
    source = page.locator("section.hit")
    show({"Money.java": OVERLOADS}, "symbol", symbol="Money.format")
    page.locator(".hit", has_text="String text").locator(".title").click()
    expect(source).to_contain_text("walrus")
    write_files(root, {"Money.java": "\n" + OVERLOADS})
    page.reload()
    expect(source.locator(".line")).to_have_attribute("data-line", "4")
    write_files(root, {"Money.java": OVERLOADS.replace("String text", "long text")})
    page.reload()
    expect(page.locator("main")).to_contain_text("The definition at this address has changed")

    # Long enough to be hits of their own.
    show({"Money.java": OVERLOADS.replace("{ return", "{\n" + "    count();\n" * 40 + "return")}, "search", q="walrus")
    page.locator(".hit .symbol").first.click()
    expect(source).to_contain_text("format(String text)")


def test_a_symbol_has_mentions_and_opens_what_its_dependencies_define(page, show, root):
    pip(root / SITE, "mailer", "1.2", {"mailer.py": "def deliver(text): ...\nclass Sender:\n    def send(self): ...\n"})
    show(APP, "symbol", symbol="empty_cart")
    expect(section(page, "References")).to_contain_text(re.compile(r"In documents\..*README\.md.*Call empty_cart"))
    expect(section(page, "References")).to_contain_text("Not searched: .env")
    expect(section(page, "References").locator(".string", has_text="twice")).to_contain_text("if empty_cart is asked")
    press(page, "deliver", "link")
    expect(page.locator(".notice")).to_contain_text("by its name alone")
    expect(page.locator(".crumbs")).to_contain_text("mailer 1.2")
    expect(section(page, "References")).to_contain_text('deliver("emptied")')
    page.reload()
    page.locator("section.hit .title").click()
    expect(page.locator(".line.wanted .keyword")).to_have_text("def")
    expect(page.locator(".file")).to_contain_text("class Sender")

    show({}, "symbol", symbol="Loud.send")
    press(page, "Sender.send", "link")
    expect(page.locator(".crumbs")).to_contain_text("mailer 1.2")
    show({}, "search", mode="text", q="class", package="mailer")
    page.locator(".title").click()
    expect(page.locator(".line.wanted")).to_have_text("class Sender:")


def test_routes_have_handlers_and_callers(page, show):
    show(APP, "routes")
    rows = ["GET|POST /carts/emptyempty_cartapp.py:6web/cart.js:1", "GET /healthhealthapp.py:13none found"]
    expect(page.locator("tbody tr")).to_have_text(rows)
    press(page, "/carts/empty", "link")
    expect(section(page, "Callers")).to_contain_text("export const clear")
    page.go_back()
    page.get_by_label("Containing").fill("heal")
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_text(rows[1:])
    press(page, "health", "link")
    expect(page.get_by_role("heading", level=1)).to_have_text("health")


def test_a_rename_is_previewed_and_nothing_is_written(page, show, root):
    show(APP, "symbol", symbol="empty_cart")
    page.get_by_label("Rename to").fill("health")
    press(page, "Preview")
    expect(page.locator("main")).to_contain_text("It cannot be renamed")
    page.get_by_label("Rename to").fill("clear")
    press(page, "Preview")
    expect(page.locator(".added")).to_have_text(["def clear():", "from app import clear", "clear()"])
    expect(page.locator(".removed").first).to_have_attribute("data-line", "7")
    page.locator(".group", has_text="docs").get_by_role("link").click()
    expect(page.locator(".added", has_text="Call")).to_have_text("Call clear.")
    expect(page.locator("main")).to_contain_text("clear --include docs --apply")
    assert "empty_cart" in (root / "jobs.py").read_text("utf-8")


def test_a_list_survives_an_edit_and_coming_back(page, show, root):
    lines, notes = page.locator(".line"), "".join(f"needle {number}\n" for number in range(1, 121))
    show({"docs/notes.txt": notes}, "search", mode="text", q="needle", path="notes.txt")
    expect(page.locator(".empty")).to_contain_text("Close: docs/notes.txt. The project’s page says why.")
    page.get_by_label("Path").fill("docs")
    for mode in ("Symbol", "Text"):
        press(page, mode)
        expect(page.get_by_role("button", name=mode, pressed=True)).to_be_visible()
    expect(page.get_by_label("Path")).to_have_value("docs")
    expect(lines).to_have_count(50)

    write_files(root, {"docs/notes.txt": f"other\nneedle first\n{notes}"})
    press(page, "Show more")
    expect(lines).to_have_count(100)
    expect(lines.first).to_have_text("needle first")
    lines.filter(has_text="needle 76").click()
    expect(page.locator(".line.wanted")).to_have_text("needle 76")
    page.go_back()
    expect(page.locator("a:focus")).to_have_text("needle 76")
    expect(page.locator("a:focus")).to_be_in_viewport()

    show({"long.txt": "a line of some length, to fill several pages\n" * 9000}, "source", path="long.txt")
    press(page, "Show more")
    expect(page.locator(".slot:focus .line").last).to_have_attribute("data-line", "9000")


def test_a_heading_among_the_hits_opens_its_text(page, show):
    show(APP, "search", q="baskets of plenty")
    press(page, "Baskets of plenty", "link")
    expect(page.locator(".line.wanted").first).to_have_text("# Baskets of plenty")


def test_a_projects_page_says_what_its_lists_leave_out(page, show):
    broken = {f"m{number}.py": "def f(:\n" for number in range(51)}
    show(broken | {"node_modules/a.js": "", "node_modules/b.js": ""}, "project")
    press(page, "Index")
    expect(section(page, "Syntax errors")).to_contain_text(re.compile("51 files .* The first 50 are listed"))
    expect(section(page, "Why skipped")).to_contain_text("Files and foldersdependency or cache folder1")


MAPS = """
    #- py/core.py
    def run():
        from py import ui
    #- py/ui.py
    from py import core
    #- Cargo.toml
    [package]
    name = "web"
    #- src/lib.rs
    mod body;
    mod router;
    #- src/router.rs
    use crate::{body::Body};
    use std::fmt;
    pub fn get() {}
    #- src/body.rs
    pub struct Body;
    #[cfg(test)]
    mod tests { use crate::router::get; }
    #- shop/Cart.java
    package shop;
    class Cart { Price total; }
    #- shop/Price.java
    package shop;
    class Price {}
"""


def test_maps_show_no_false_cycle_and_lead_to_their_imports(page, show):
    arrows, panel, wanted = page.locator(".arrow title"), page.locator(".panel"), page.locator(".line.wanted")
    show(MAPS, "map", path="py/core.py")
    expect(page.locator(".edge.deferred")).to_have_count(1)
    expect(page.locator(".edge.against")).to_have_count(0)
    expect(panel).to_contain_text("No cycle found")

    show({}, "map", path="src")
    expect(arrows.filter(has_text="router.rs → body.rs")).to_have_count(1)
    expect(arrows.filter(has_text="body.rs →")).to_have_count(0)
    expect(panel).to_contain_text("No cycle found")
    expect(panel).not_to_contain_text("fmt")

    show({}, "map", path="shop")
    expect(arrows).to_have_text(["Cart.java → Price.java: 1 importing file"])
    expect(page.locator("figcaption")).to_contain_text("need no imports")
    box = page.locator(".reach").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(wanted).to_contain_text("Price total")
    show({}, "map", path="py", show="matrix")
    page.locator(".matrix td.out").click()
    expect(wanted).to_have_text("from py import core")
