import shutil

import pytest

from tests.support import Daemon

TOKEN = "open-sesame-token"


@pytest.fixture(scope="session")
def locked(tmp_path_factory):
    """A daemon with a token, which its own client sends."""
    with Daemon(tmp_path_factory.mktemp("locked"), token=TOKEN) as daemon:
        daemon.token = TOKEN
        yield daemon


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright keeps an event loop running, beside which no test could start its own."""
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "Chromium is not on PATH. On Debian, .ci/browser installs it."
    # The limit only ends a hung test.
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, a breach of the policy, a dialog, or a request to another origin."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.requests = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda it: it.type == "error" and "Failed to load" not in it.text and faults.append(it.text))
    page.on("request", lambda request: page.requests.append(request))
    yield page
    origins = {request.url.split("/")[2] for request in page.requests}
    context.close()
    assert (faults, len(origins)) == ([], 1)
