"""What an agent is told after an edit."""

import threading

import pytest

from code_context.cancellation import Cancelled
from code_context.hints import edits
from code_context.store import database
from code_context.tools.call import Call
from tests.support import commit, write_files

SHOP = """
    #- tax.py
    class Base:
        def describe(self): ...

    class Rate(Base):
        percent = 20

        def describe(self): ...

        def reset(self):
            self.percent = 0

    def sales_tax(amount, region="EU"):
        return amount

    #- invoice.py
    from tax import Rate, sales_tax

    def total(amount):
        Rate().describe()
        return amount + sales_tax(amount)

    def abroad(amount):
        return sales_tax(
            max(amount, 0),  # Never negative, whatever it is.
            region="US",
        )

    def local(amount):
        return sales_tax(amount, "DE") * Rate().percent

    #- shipping.py
    def sales_tax(parcel): ...

    cost = sales_tax("small")
"""
SIGNATURE = 'def sales_tax(amount, region="EU")'
GONE = "sales_tax is gone, but still used: invoice.py:1,5,8,14."


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("def sales_tax", "def vat", GONE),
        (SIGNATURE, "def sales_tax(amount, region)", "Calls that no longer fit sales_tax: invoice.py:5."),
        (SIGNATURE, 'def sales_tax(amount, zone="EU")', "Calls that no longer fit sales_tax: invoice.py:8."),
        (SIGNATURE, 'def sales_tax(amount, *, region="EU")', "Calls that no longer fit sales_tax: invoice.py:14."),
        (SIGNATURE, "def sales_tax(amount, day=0, region='')", "Calls that no longer fit sales_tax: invoice.py:14."),
        (SIGNATURE, "def sales_tax(amount)", "Calls that no longer fit sales_tax: invoice.py:8,14."),
        ("percent = 20", "share = 20", "Rate.percent is no longer declared, but still used: invoice.py:14 tax.py:10."),
        # None of these breaks anything.
        (SIGNATURE, 'def sales_tax(amount, region="EU", day=None)', ""),
        (SIGNATURE, 'def sales_tax(net: dict[str, int], region: str = "US") -> int', ""),
        (SIGNATURE, "def sales_tax(*amounts, **options)", ""),
        ("return amount", "return amount * 2", ""),
        ("    def describe(self): ...\n\n    def reset", "    def reset", ""),
        ("percent = 20", "def __init__(self):\n        self.percent = 20", ""),
        (SIGNATURE, "from shipping import sales_tax\n\ndef unused(amount)", ""),
        (SIGNATURE, "def sales_tax(((amount", ""),
    ],
)
def test_only_the_uses_that_an_edit_broke_are_told(agent, old, new, told):
    assert agent.opens(SHOP).edits("tax.py", old, new) == told


@pytest.mark.parametrize(
    ("files", "old", "new", "told"),
    [
        (
            {
                "Tax.java": "class Tax {\n  static int rate(Map<String, Integer> all) { return 1; }\n}",
                "Shop.java": "class Shop {\n  int due = Tax.rate(null);\n}",
            },
            "> all",
            "> all, int day",
            "Calls that no longer fit Tax.rate: Shop.java:2.",
        ),
        (
            {"Tax.java": "class Tax {\n  int rate(String zone) { return 1; }\n  int due = rate(null);\n}"},
            "String zone",
            "Zone zone",
            "Calls that may no longer fit Tax.rate: Tax.java:3.",
        ),
        (
            {"Tax.java": "class Tax {\n  int rate(String zone) { return zone.length(); }\n  int due = rate(null);\n}"},
            "String zone",
            "final String region",
            "",
        ),
        (
            {"tax.ts": "export const rate = (a: number) => a;", "shop.ts": "import { rate } from './tax';\nrate(1);"},
            "a: number",
            "a: number, b: (x: number, y: number) => void",
            "Calls that no longer fit rate: shop.ts:2.",
        ),
        ({"tax.ts": "function rate(a: number) {}\nrate(1);"}, "a: number", "a: number, b?: string", ""),
        (
            {"tax.js": "function rate(a) {}\nconst due = rate(1);\nawait rate(2);"},
            "function rate",
            "async function rate",
            "Calls that may no longer fit rate: tax.js:2.",
        ),
        (
            {"tax.go": "package shop\nfunc (t T) Rate(a, b int) {}\ntype T struct{}\nfunc f(t T) { t.Rate(1, 2) }"},
            "a, b int",
            "a int",
            "Calls that no longer fit T.Rate: tax.go:4.",
        ),
        (
            {"tax.rs": "struct T;\nimpl T { fn rate<'a>(&'a self, a: &'a str) {} }\nfn f(t: T) { t.rate(\"a,b\"); }"},
            "&'a str",
            "&'a str, b: u8",
            "Calls that no longer fit T.rate: tax.rs:3.",
        ),
        (
            {"tax.rb": "class Tax\n  def rate\n  end\n  def due\n    rate\n  end\nend"},
            "def rate",
            "def rate(day)",
            "Calls that no longer fit Tax.rate: tax.rb:5.",
        ),
        ({"tax.rb": "def rate(a)\nend\nrate(1)"}, "(a)", "(a, day: Date.today, &block)", ""),
        ({"tax.rb": "def rate(a)\nend\nrate(1)"}, "(a)", "(a, day:)", "Calls that no longer fit rate: tax.rb:3."),
        (
            {"tax.ts": "export default function rate() {}", "shop.ts": "import rate from './tax';\nrate();"},
            "rate",
            "levy",
            "",
        ),
        (
            {"tax.php": "<?php\nfunction rate($a, $b) {}\nrate(1, 2);"},
            "$a, $b",
            "$b, $a",
            "Calls that no longer fit rate: tax.php:3.",
        ),
    ],
    ids=lambda it: next(iter(it)) if isinstance(it, dict) else "",
)
def test_signatures_in_other_languages(agent, files, old, new, told):
    assert agent.opens(files).edits(next(iter(files)), old, new) == told


def test_a_fact_is_told_once(agent):
    assert agent.opens(SHOP).edits("tax.py", "def sales_tax", "def vat") == GONE
    assert agent.edits("invoice.py", "Rate, sales_tax", "Rate, vat") == ""


def test_edits_by_shell_commands_and_patches(agent):
    agent.opens(SHOP)
    assert agent.runs("perl -pi -e 's/sales_tax/vat/' tax.py invoice.py") == ""
    assert agent.runs("cd . && perl -pi -e 's/def vat/def tax/' tax.py") == GONE.replace("sales_tax", "vat")
    (agent.root / "tax.py").unlink()
    patch = f"*** Begin Patch\n*** Delete File: {agent.root}/tax.py\n*** End Patch\n"
    told = agent.told("apply_patch", {"command": patch}, "Success", cwd="/")
    assert told == "tax.py is gone, but its names are still used: invoice.py:1,4,14."


def test_what_does_not_fit_is_counted(agent):
    callers = {f"a_long_folder/caller_{n:02}.py": "from tax import rate\n" for n in range(40)}
    told = agent.opens({"tax.py": "def rate(): ...\n", **callers}).edits("tax.py", "rate", "vat")
    assert told.endswith(f' and {40 - told.count(".py:1")} more. analyze_impact since="HEAD" lists all.')
    assert len(told) > 350


def test_what_came_too_late_is_checked_again_and_told_to_the_same_agent(agent, monkeypatch):
    agent.opens(SHOP)
    call, find = Call(agent.engine.services, abandoned=threading.Event()), edits.casualties_between
    with monkeypatch.context() as patched, pytest.raises(Cancelled):
        patched.setattr(edits, "casualties_between", lambda *indexes: call.abandoned.set() or find(*indexes))
        write_files(agent.root, {"tax.py": (agent.root / "tax.py").read_text().replace("def sales_tax", "def vat")})
        agent.told("Write", {"file_path": str(agent.root / "tax.py")}, {}, call)
    assert agent.told("Bash", {"command": "ls"}, "", session_id="another") == ""
    told = agent.edits("invoice.py", "from tax import Rate, sales_tax", "import os\nfrom tax import Rate, vat")
    assert told == "sales_tax is gone, but still used: invoice.py:6,9,15."
    assert agent.runs("ls") == ""


def test_the_index_does_not_wait_for_the_hook_that_waits_for_it(agent, monkeypatch):
    agent.opens(SHOP)
    truncating = []
    monkeypatch.setattr(database, "WAL_BYTES", 0)
    monkeypatch.setattr(database, "_truncate_log", lambda _: truncating.append(threading.current_thread()))
    assert agent.edits("tax.py", "def sales_tax", "def vat") == GONE
    assert truncating == [threading.current_thread()]


def test_nothing_is_registered_and_no_first_index_is_started(agent, new_engine):
    agent.engine = engine = new_engine()
    commit(write_files(agent.root, SHOP))
    assert agent.edits("tax.py", "def sales_tax", "def vat") == agent.runs("grep -rn sales_tax .") == ""
    assert engine.list_projects().projects == []
    engine.add(agent.root)
    assert agent.edits("tax.py", "def vat", "def sales_tax") == agent.runs("grep -rn sales_tax .") == ""
    assert [it.state for it in engine.list_projects().projects] == ["not_started"]


@pytest.mark.parametrize("odd", [None, 7, [], {}, "", "relative", "/\0", "/" + "x" * 5000, "'"], ids=ascii)
def test_an_odd_event_is_answered_with_silence(agent, odd):
    agent.opens(SHOP)
    assert agent.told("Edit", {"file_path": odd}, odd) == agent.told("Bash", odd, odd, cwd=odd) == ""
    assert agent.told("Bash", {"command": f"cd {odd}; grep -rn sales_tax {odd}"}, f"{odd}:1:sales_tax") == ""


def test_a_use_under_another_name_breaks_with_its_import(agent):
    agent.opens({"tax.py": "def rate(a): ...\n", "shop.py": "from tax import rate as vat\nvat(1)\n"})
    assert agent.edits("tax.py", "(a)", "(a, b)") == "Calls that no longer fit rate: shop.py:2."
    assert agent.edits("tax.py", "rate", "levy") == "rate is gone, but still used: shop.py:1,2."
