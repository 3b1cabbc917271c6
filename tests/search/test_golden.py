"""The ranking of one small project, pinned, so that a change to a signal or a weight shows as a diff.

After a deliberate change, run this with UPDATE_GOLDEN=1 and read the diff.
"""

import os
from pathlib import Path

from tests.search.shop import SHOP
from tests.support import commit, write_files

GOLDEN = Path(__file__).parents[1] / "golden" / "ranking.txt"
SHOWN_HITS = 4
HISTORY = {
    "Round half cents to even when paying in yen": "shop/payments.py",
    "Stop overselling when two carts race for the last item": "shop/stock.py",
    "Keep visitors logged in for the whole lifetime": "shop/sessions.py",
}
QUERIES = [
    "charge_card",
    "Session.renew",
    "expired sessions",
    "tests for expired sessions",
    "docs on expired sessions",
    "how does an order flow",
    "mail the receipt to the customer",
    "Returns whether a login has expired",
    "ValueError: Ann may not have more than 30 of it",
    'Traceback (most recent call last):\n  File "/srv/shop/web.py", line 6, in handle_order_request\n'
    '  File "/srv/shop/payments.py", line 10, in convert\nZeroDivisionError: division by zero',
    "审批流程",
    "<=>",
    "Orders in yen are off by a cent\n<!-- Is your session expired? Renew the session first. -->\n"
    "**Describe the bug**\nWhen I pay for an order in yen, `checkout()` takes an amount that is rounded wrongly.\n"
    "```\ncheckout(cart, card)\n```\n### Environment\n- Session store: redis\n- OS: Linux",
    "Overselling the last item\nTwo customers ordered at the same time, and both of their orders went through.",
]


def ranking_of(engine, project, query):
    hits = engine.search_code(project, query, limit=SHOWN_HITS, explain=True).hits
    signals = ", ".join(f"{name} {points:.1f}" for name, points in sorted(hits[0].signals.items()) if abs(points) > 0.3)
    rows = [f"  {hit.score:5.1f} {hit.path}:{hit.start_line} {hit.symbol or ''}".rstrip() for hit in hits]
    return "\n".join([query.partition("\n")[0], *rows, f"  first: {signals}", ""])


def test_the_ranking_is_as_pinned(engine, root):
    commit(write_files(root, SHOP))
    for message, path in HISTORY.items():
        (root / path).write_bytes((root / path).read_bytes() + b"\n")
        commit(root, message)
    project = engine.add(root)
    engine.index_project(project)

    ranking = "\n".join(ranking_of(engine, project, query) for query in QUERIES)

    if os.environ.get("UPDATE_GOLDEN"):
        GOLDEN.write_text(ranking, encoding="utf-8")
    assert ranking == GOLDEN.read_text(encoding="utf-8")
