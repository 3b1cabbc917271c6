"""What an agent is told after a grep."""

from pathlib import Path

import pytest

from code_context.hints import shell

SHOP = """
    #- billing/tax.py
    def sales_tax(amount): ...

    class Order:
        def close(self): ...

    class Rush(Order):
        def close(self): ...

    #- billing/invoice.py
    from billing.tax import Order, Rush, sales_tax as vat

    due = vat(100)
    Order().close()
    Rush().close()

    #- shop/doors.py
    class Door:
        def close(self): ...

    def lock(thing):
        Door().close()
        thing.close()
"""
MISSED = "This search missed uses of sales_tax as vat: billing/invoice.py:3."
NAMESAKES = "Of the 7 hits for close, 4 mean Order.close, 2 Door.close, and 1 may mean any."


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("grep -rn sales_tax .", MISSED),
        ('cd billing && grep -rl "sales_tax" --include="*.py" . 2>/dev/null | head -20', MISSED),
        ("grep -rn close .", NAMESAKES),
        ("grep -rw close billing shop", NAMESAKES),
        # The agent has seen the other name, did not look there, or wants the definition.
        ("grep -rn 'sales_tax\\|vat' .", ""),
        ("grep -rn -A3 sales_tax .", ""),
        ("grep -rn sales_tax shop", ""),
        ("grep -rn sales_tax --include=*.js .", ""),
        ("grep -rn 'def sales_tax' .", ""),
        ("cat billing/*.py | grep sales_tax", ""),
        # Overrides are no namesakes, and hits that were cut off do not count.
        ("grep -rn close billing", ""),
        ("grep -rn close . | sort | head -4", ""),
        ("grep -rn thing .", ""),
    ],
)
def test_only_what_a_grep_cannot_know_is_told(agent, command, told):
    assert agent.opens(SHOP).runs(command) == told


def test_the_output_is_found_in_each_clients_event(agent):
    agent.opens(SHOP)
    output = "".join(
        f"{path.relative_to(agent.root)}:{line}\n"
        for path in agent.root.rglob("*.py")
        for line in path.read_text().splitlines()
        if "close" in line
    )
    assert agent.told("Bash", {"command": "rg close"}, output) == NAMESAKES
    assert agent.told("Bash", {"command": "rg close && false"}, None, error=f"Exit code 1\n{output}") == NAMESAKES


@pytest.mark.parametrize(
    ("command", "names", "places"),
    [
        (r'rg -n "\bsales_tax\(" -g "*.py" -g "!tests/**" -S src lib', "sales_tax", "src lib"),
        (r"rg -n --type py -C 3 -e 'Tax\.rate' -e \\.total", "rate total", "."),
        (r"grep -rnE '\b(rate|total)\b' src/*.py", "rate total", "src"),
        (r'grep -rn "def rate\|\.rate(" .', "rate", "."),
        ("git grep -nw rate -- 'src/**/*.ts'", "rate", "src"),
        ("find . -name '*.py' -print0 | xargs -0 grep -n rate", "rate", "."),
        (r"find . -name '*.py' -exec grep -Hn rate {} \;", "rate", "."),
        ("ls\ncd src; LC_ALL=C /usr/bin/grep -r -m 5 rate \\\n  deep > out.txt", "rate", "src/deep"),
        (r"rg 'is_paid\?' app", "is_paid?", "app"),
        ("rg --files | rg rate", "", ""),
        ("grep -rn 'could not connect' .", "", ""),
        ("grep -v rate tax.py", "", ""),
        ("cat > notes.md <<EOF\ngrep rate .\nEOF", "", ""),
        ("echo 'grep rate .'", "", ""),
    ],
)
def test_command_lines(command, names, places):
    greps = shell.greps_in(command, Path("/shop"))
    assert [name for each in greps for name in each.names] == names.split()
    assert [place for each in greps for place in each.places] == [Path("/shop", each) for each in places.split()]


def test_commands_that_may_edit():
    editing = ["sed -i '' s/a/b/ x", "sed -E -i.bak s/a/b/ x", "cat >x", "git mv a b", "python3 - <<'E'", "ruff --fix"]
    assert [each for each in editing if not shell.may_edit(each)] == []
    others = ["sed -n 1,20p x", "pytest -q 2>&1 | tail", "ls >/dev/null", "git diff", "cargo test"]
    assert [each for each in others if shell.may_edit(each)] == []
