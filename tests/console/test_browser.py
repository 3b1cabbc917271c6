"""The console as a person uses it, in headless Chromium, against a real daemon."""

import itertools
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.console.pages import address, press
from tests.support import Daemon, split_files, write_files

pytestmark = pytest.mark.browser

SHOP = split_files('''
    #- billing/tax.py
    from orders.cart import CURRENCY

    def tax_rate(region):
        """The sales tax of a region."""
        return 0.2 if region == "EU" else 0
    #- billing/invoice.py
    from billing.tax import tax_rate

    def total(amount):
        return amount * (1 + tax_rate("EU"))
    #- orders/cart.py
    from billing.invoice import total
    from billing.tax import tax_rate

    CURRENCY = "EUR"

    def checkout(cart):
        return total(sum(cart))
    #- orders/refund.py
    from billing.invoice import total
    #- web/views.py
    from orders.cart import checkout

    def pay(request):
        return checkout(request.cart)
    #- .env
    KEY=1
''') | {"notes.txt": "".join(f"needle {number}\n" for number in range(1, 121))}
MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE_PATH = f"{MARKUP}\"'&#?%41/a b.py"
HOSTILE = {
    HOSTILE_PATH: f'import other\ndef trap():\n  return "<script>alert(1)</script>{MARKUP}"  # \u202egnp.exe\n',
    "other.py": "x = 1\n",
    f"{MARKUP}.pem": "",
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    with Daemon(folder / "home") as daemon:
        for name, files in {"shop": SHOP, "hostile": HOSTILE}.items():
            daemon.call("index_project", project_id=daemon.add(folder / name, files))
        yield daemon


@pytest.fixture
def visit(page, served):
    return lambda view, **values: page.goto(address(served, view, **values))


def test_a_project_from_an_empty_daemon_to_a_stopped_one(page, tmp_path, root):
    main = page.locator("main")
    with Daemon(tmp_path / "home") as daemon:
        page.goto(daemon.url)
        expect(main).to_contain_text("No projects yet")
        page.get_by_label("Folder on").fill(str(root / "missing"))
        press(page, "Add and index")
        expect(page.get_by_role("alert")).to_contain_text("missing")
        page.get_by_label("Folder on").fill(str(write_files(root, SHOP)))
        press(page, "Add and index")
        expect(page.locator(".project .badge")).to_have_text("Ready")
        expect(page.locator(".counts dd").first).to_have_text("6")
        expect(main).to_contain_text("Complete at the level of bodies")

        press(page, "1 skipped", "link")
        expect(page.locator(".rows li")).to_have_text([".envmay hold secrets"])
        page.get_by_label("Is this file indexed?").fill("web/views.py")
        press(page, "Explain")
        expect(main).to_contain_text("indexed as python")
        write_files(root, {"new.py": "x = 1"})
        press(page, "Re-index")
        expect(main).to_contain_text("Read all 7 files again")
        press(page, "Check")
        expect(main).to_contain_text("No problem in")

        shutil.rmtree(root)
        page.reload()
        expect(page.locator(".project .badge")).to_have_text("Failed")
        expect(main).to_contain_text("or remove the project")
        press(page, "Remove")
        page.keyboard.press("Enter")  # Cancel has the focus.
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert daemon.call("list_projects")["projects"]
        press(page, "Remove")
        page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        expect(main).to_contain_text("No projects yet")
    press(page, "Map", "link")
    expect(page.get_by_role("alert")).to_contain_text("code-context serve")


def test_search_by_keyboard_then_back_and_forward(page, visit):
    visit("projects")
    expect(page.locator(".project")).to_have_count(2)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    expect(page.get_by_label("Query")).to_be_focused()
    expect(page.locator(".empty")).to_contain_text("Search all projects")
    page.keyboard.type("sales tax of a region?\n")
    first = page.locator(".hit").first
    expect(first.locator(".title")).to_have_text("shopbilling/tax.py")
    expect(first.locator(".keyword").first).to_have_text("def")
    expect(first.locator(".string mark").first).to_have_text("sales")

    first.locator(".score").click()
    parts = [float(it.replace("−", "-")) for it in first.locator(".signals .number").all_inner_texts()]
    assert sum(parts) == pytest.approx(float(first.locator(".score").inner_text()), abs=0.005 * (len(parts) + 1))

    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator(".line.wanted").first).to_have_text("def tax_rate(region):")
    page.go_back()
    expect(page.get_by_label("Query")).to_have_value("sales tax of a region?")
    page.go_forward()
    expect(page.get_by_role("heading", level=1)).to_have_text("billing/tax.py")
    page.keyboard.type("ga")
    expect(page.locator(".calls")).to_contain_text("index_project")
    expect(page.locator(".calls")).not_to_contain_text("search_code")
    page.get_by_label("Include the console").check()
    # Going forward may have cancelled the newest.
    searches = page.locator(".calls tr", has_text="search_code")
    expect(searches.filter(has_text=re.compile(r"ok[\d.]+ m?s[\d,]+$")).first).to_be_visible()
    expect(page.get_by_role("region", name="Log")).to_contain_text("Serving MCP")


def test_text_search_pages_and_says_what_to_do_next(page, visit):
    visit("search", project="shop", mode="text", q="needle")
    for count in (50, 100):
        expect(page.locator(".line")).to_have_count(count)
        press(page, "Show more")
    expect(page.locator("mark")).to_have_count(120)
    visit("search", project="shop", mode="regex", q="(")
    expect(page.get_by_role("alert")).to_contain_text("search as Text")
    visit("search", project="hostile", mode="text", q="needle")
    press(page, "Search all projects", "link")
    expect(page.locator(".summary")).to_contain_text("120 matching lines")
    visit("search", project="gone", q="needle")
    expect(page.get_by_role("alert")).to_contain_text("Known projects: hostile, shop")


def test_a_symbol_has_references_and_callers(page, visit):
    visit("search", project="shop", mode="symbol", q="tax_rate")
    page.locator(".title").first.click()
    references = page.locator("section", has=page.get_by_role("heading", name="References"))
    expect(references).to_contain_text("resolved")
    expect(references).to_contain_text("mention")
    expect(references).to_contain_text('return amount * (1 + tax_rate("EU"))')
    expect(page.locator(".tree .symbol")).to_have_text(["total", "checkout", "pay"])
    press(page, "checkout", "link")
    expect(page.get_by_role("heading", level=1)).to_have_text("checkout")
    press(page, "Callees", "link")
    expect(page.locator(".tree .symbol")).to_have_text(["total", "tax_rate"])


def test_the_map_marks_a_cycle_and_opens_a_module(page, visit):
    visit("map", project="shop")
    expect(page.locator(".module text:not(.size)")).to_have_text(["web/", "orders/", "billing/"])
    expect(page.locator(".module.cyclic")).to_have_count(2)
    expect(page.locator(".arrow:has(.against) title")).to_have_text(["billing → orders: 1 importing file"])
    page.keyboard.type("jjj ")
    expect(page.locator(".panel h2")).to_have_text("billing")
    expect(page.locator(".module.faint")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator(".module text:not(.size)")).to_have_text(["invoice.py", "tax.py"])
    page.go_back()
    expect(page.locator(".panel h2")).to_have_text("billing")
    press(page, "Matrix", "link")
    expect(page.locator(".matrix td[title]")).to_have_text(["1", "2", "1"])
    page.locator(".panel .number a").first.click()
    expect(page.locator(".line.wanted")).to_have_text("from orders.cart import CURRENCY")
    press(page, "Dependencies", "link")
    expect(page.locator(".module text:not(.size)")).to_have_text(["billing/invoice.py", "tax.py", "orders/cart.py"])


def test_a_crowded_map_stays_readable(page, visit, served, root):
    """Like a framework's root: most modules import most of those below, and some reach back up."""
    names = [f"module_{number}{'_with_a_long_name' * (number % 4 == 0)}" for number in range(30)]
    files = {
        f"{name}.py": "".join(f"import {names[to]}\n" for to in range(30) if (to < at - at % 3) or to == at * 7 + 5)
        for at, name in enumerate(names)
    }
    project = served.add(root, files)
    visit("map", project=project)
    expect(page.locator(".module")).to_have_count(30)
    boxes = page.locator(".module rect").evaluate_all("all => all.map((it) => it.getBoundingClientRect().toJSON())")
    frame = page.locator(".diagram").bounding_box()
    drawn, total = map(int, re.search(r"(\d+) of (\d+) dep", page.locator("figcaption").inner_text()).groups())
    served.call("remove_project", project_id=project)
    assert drawn < total / 3
    assert all(frame["x"] <= it["left"] and it["right"] <= frame["x"] + frame["width"] for it in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert a["right"] < b["left"] or b["right"] < a["left"] or a["bottom"] < b["top"] or b["bottom"] < a["top"]


def test_hostile_names_contents_and_queries_stay_text(page, visit, served):
    served.post("get_index_status", project_id=MARKUP)
    views = [
        ("project", {}, f"{MARKUP}.pem"),
        ("search", {"q": f"trap {MARKUP}"}, "<script>alert(1)</script>"),
        ("symbol", {"symbol": "trap"}, HOSTILE_PATH),
        ("map", {}, MARKUP),
        ("activity", {}, MARKUP),
        ("search", {"q": MARKUP, "mode": "text"}, HOSTILE_PATH),
    ]
    for view, values, text in views:
        visit(view, project="hostile", **values)
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("main img, main script")).to_have_count(0)
    page.locator(".title").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE_PATH)
    expect(page.locator(".line.wanted .comment")).to_have_text(r"# \u202egnp.exe")
    visit("constructor")
    expect(page.locator("main")).to_contain_text("No such page")


def test_light_dark_and_a_narrow_window(page, visit):
    def brightness():
        return int(re.search(r"\d+", page.evaluate("() => getComputedStyle(document.body).backgroundColor"))[0])

    page.set_viewport_size({"width": 360, "height": 700})
    ready = {"projects": ".meter", "project": ".rows li", "search": ".line", "map": ".module", "activity": ".log div"}
    for view, selector in ready.items():
        visit(view, project="hostile", q="trap")
        expect(page.locator(selector).first).to_be_visible()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, view
    assert brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("#theme")).to_have_text("Theme: light")
    assert brightness() > 200


def test_signing_in_leaves_the_token_nowhere(page, locked):
    ticket = locked.http.post("/console/ticket", json={}).json()["ticket"]
    page.goto(f"{locked.url}/#ticket={ticket}")
    expect(page.get_by_role("heading", level=1)).to_have_text("Projects")
    press(page, "Activity", "link")
    expect(page.locator(".log")).to_contain_text("Serving MCP")
    page.go_back()
    assert page.url == f"{locked.url}/"

    page.evaluate("() => localStorage.clear()")
    page.goto(f"{locked.url}/#ticket={ticket}")
    expect(page.locator("main")).to_contain_text("expired or was used already")
    page.goto(f"{locked.url}/#/activity")
    expect(page.locator("main")).not_to_contain_text("expired")
    page.get_by_label("CODE_CONTEXT_TOKEN").fill("wröng→")
    press(page, "Sign in")
    expect(page.locator("main")).to_contain_text("That is not the token")
    page.get_by_label("CODE_CONTEXT_TOKEN").fill(f" {locked.token} ")
    press(page, "Sign in")
    expect(page.locator(".log")).to_contain_text("Serving MCP")
    page.reload()
    expect(page.locator(".log")).to_contain_text("Serving MCP")

    assert page.context.cookies() == []
    assert locked.token not in page.evaluate("() => JSON.stringify([localStorage, sessionStorage, location])")
    carrying = {it.url for it in page.requests if locked.token in f"{it.url} {it.headers}"}
    assert carrying == {f"{locked.url}/console/sign-in"}
