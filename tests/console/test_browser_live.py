"""The console while things change under it: projects, jobs, vectors, the daemon and the sign-in."""

import re
import socket

import psutil
import pytest
from playwright.sync_api import expect

from tests.console.pages import address, press, section
from tests.embedding import real_models
from tests.support import Daemon, write_files

pytestmark = pytest.mark.browser

FILES = {"a.py": "def tax(): ...\n"}
# A daemon for whose sign-ins a day has passed once a file exists.
WITH_A_CLOCK = """
import os, runpy, time, types
from code_context.server import passes
passes.time = types.SimpleNamespace(time=lambda: time.time() + 90_000 * os.path.exists("tomorrow"))
runpy.run_module("code_context", run_name="__main__")
"""


def test_what_others_do_to_projects_is_shown_without_polling(page, tmp_path, root):
    main, long_id = page.locator("main"), "a-long-id" + "_x" * 25
    with Daemon(tmp_path / "home") as daemon:
        page.clock.install()
        page.goto(daemon.url)
        expect(main).to_contain_text("No projects yet")
        write_files(root, FILES | {".code-context.toml": "exclude = ["})
        page.get_by_label("Folder on").fill(str(root))
        page.get_by_label("Id (optional)").fill(long_id)
        press(page, "Add and index")
        expect(page.locator(".project .badge")).to_have_text("Failed")
        page.get_by_label("Folder on").fill(str(root))
        press(page, "Add and index")
        expect(main).to_contain_text(f"a project already, as {long_id}")

        press(page, "Activity", "link")
        expect(page.locator(".tiles .card", has_text="Jobs")).to_have_text("Jobs running01 failed")
        expect(page.locator(".jobs tbody tr")).to_have_text([re.compile(r"indexfailed.*\.code-context\.toml")])
        assert page.locator(".jobs .scrolls").evaluate("(it) => it.scrollWidth <= it.clientWidth")
        (root / ".code-context.toml").unlink()
        daemon.call("index_project", project_id=long_id)
        expect(page.locator(".jobs tbody tr")).to_have_text([re.compile("indexdone1 file")])

        press(page, "Projects", "link")
        expect(page.locator(".counts dd").first).to_have_text("1")
        asked = len(page.requests)
        page.clock.run_for(11_000)
        press(page, "Remove")
        assert [it.url for it in page.requests[asked:] if it.method == "POST"] == []
        daemon.call("remove_project", project_id=long_id)
        other = write_files(tmp_path / "other", FILES)
        daemon.call("register_project", path=str(other), project_id=long_id)
        expect(page.locator(".project .path")).to_have_text(str(other))
        expect(page.get_by_role("dialog")).to_have_count(0)
        press(page, "Remove")
        expect(page.get_by_role("dialog")).to_contain_text(str(other))


def test_errors_end_with_their_cause(page, tmp_path, root):
    main, banner, alert = page.locator("main"), page.locator("#connection"), page.get_by_role("alert")
    with Daemon(tmp_path / "home") as daemon:
        project = daemon.add(root, FILES)
        daemon.call("index_project", project_id=project)
        page.goto(address(daemon, "project", project=project))
        expect(main).to_contain_text("The folder is watched")
        daemon.stop()
        press(page, "Check")
        expect(alert).to_contain_text("code-context serve")
        expect(banner).to_contain_text("does not answer")
        daemon.start()
        expect(alert).to_have_count(0)
        expect(banner).to_be_empty()
        expect(main).to_contain_text("swept before each answer (not queried recently)")

        process = psutil.Process(daemon.process.pid)
        process.suspend()
        try:
            press(page, "Routes", "link")
            expect(alert).to_contain_text("does not answer")
            expect(banner).to_contain_text("does not answer")
        finally:
            process.resume()
        expect(main).to_contain_text("No routes found")

        moved = root.rename(tmp_path / "moved")
        page.go_back()
        expect(main).to_contain_text("Its index is kept: bring the folder back, or remove the project")
        expect(main).not_to_contain_text(re.compile("No file is indexed|Nothing is skipped"))
        moved.rename(root)
        daemon.call("find_symbol", project_id=project, symbol="tax")
        expect(page.locator(".project .badge")).to_have_text("Ready")
        expect(section(page, "Languages")).to_contain_text("python")


def test_a_failing_embedder_is_named_and_search_goes_on(page, tmp_path, root):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        with Daemon(tmp_path / "home", embedder="openai", embedding_url=url) as daemon:
            project = daemon.add(root, FILES)
            page.goto(daemon.url)
            press(page, "Index")
            expect(page.locator(".project .notice")).to_contain_text(re.compile(r"Vectors failed: .*127\.0\.0\.1"))
            expect(page.locator(".project .badge")).to_have_text("Ready")
            press(page, "Activity", "link")
            expect(page.locator(".jobs tbody tr").first).to_contain_text("vectorsfailed")
            page.goto(address(daemon, "search", project=project, q="where is the tax"))
            expect(page.locator(".hit")).to_contain_text("def tax")
            expect(page.locator(".summary")).to_contain_text("vectors: none yet")


def test_an_expired_sign_in_says_so_and_returns_to_the_same_view(page, tmp_path):
    token = tmp_path.name
    with Daemon(tmp_path / "home", program=("-c", WITH_A_CLOCK), token=token) as daemon:
        page.goto(address(daemon, "activity"))
        for is_later in (False, True):
            expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
            expect(page.get_by_text("Your sign-in has ended")).to_have_count(int(is_later))
            page.get_by_label("CODE_CONTEXT_TOKEN").fill(token)
            press(page, "Sign in")
            expect(page.locator(".log")).to_contain_text("Serving MCP")
            (daemon.home / "tomorrow").touch()
            daemon.call("list_projects")
        expect(page.locator(".calls tbody tr")).to_have_count(2)


@pytest.mark.model
def test_vector_progress_and_why_with_the_real_model(page, tmp_path, root, models):
    patience = 1000 * real_models.PATIENCE_SECONDS
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "models").symlink_to(models)
    with Daemon(tmp_path / "home", embedder="local") as daemon:
        project = daemon.add(root, real_models.SHOP)
        page.goto(daemon.url)
        press(page, "Index")
        meter = page.locator(".meter", has_text="Vectors")
        expect(meter).to_contain_text(re.compile(r"Embedding \w+: \d+%"), timeout=patience)
        expect(meter).to_contain_text(f"Complete at the level of bodies ({real_models.GEMMA})", timeout=patience)

        assert real_models.answers(daemon, project) == real_models.ANSWERS
        page.goto(address(daemon, "search", project=project, q="make a photo smaller"))
        first = page.locator(".hit").first
        expect(first.locator(".symbol")).to_have_text("thumbnail")
        first.locator(".score").click()
        expect(first.locator(".signals tr", has_text="its code is close in meaning")).to_contain_text("+")
