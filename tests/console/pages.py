"""What the browser tests share."""

from urllib.parse import urlencode


def address(daemon, view, **values):
    return f"{daemon.url}/#/{view}?{urlencode(values)}"


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading))
