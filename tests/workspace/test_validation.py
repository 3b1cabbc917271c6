import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.errors import Conflict, InvalidArgument, NotFound, Untrusted
from code_context.workspace.transcript import Transcript
from code_context.workspace.trust import declared_in
from tests.support import eventually, has_ended, write_files

SHOP = """
    #- billing/tax.py
    def rate(region):
        return {}[region]

    #- tests/test_tax.py
    class TestTax:
        def test_rate(self):
            assert False

    #- pay/pay_test.go
    package pay
    func TestPay(t *testing.T) {
        t.Fatal("no")
    }

    #- src/main/java/com/shop/Cart.java
    class Cart {
        int total() { return 1 / 0; }
    }

    #- web/cart.ts
    export function total() {
      return price;
    }
"""
# The child ignores SIGTERM, and holds the output open.
WITH_A_CHILD = """
import signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
"""


@pytest.fixture
def shop(engine, root):
    return engine.add(root, SHOP)


def test_nothing_runs_untrusted_and_an_edit_withdraws_the_trust(engine, root, shop, trust):
    config = root / ".code-context.toml"
    config.write_text('[commands]\ntest = ["touch", "ran"]')
    with pytest.raises(Untrusted, match="code-context trust"):
        engine.run_validation(shop, "test")
    trust(test="print('fine')")
    pinned = config.read_text()
    for edited in (pinned.replace("fine", "other"), pinned + '\nmore = ["true"]', pinned.replace("300", "999"), ""):
        config.write_text(edited)
        for tool in (engine.run_validation, engine.restore_checkpoint):
            with pytest.raises(Untrusted, match="changed after"):
                tool(shop, "test")
    config.write_text("trusted = true\n" + pinned)
    with pytest.raises(InvalidArgument, match="trusted"):
        engine.run_validation(shop, "test")
    config.write_bytes(f'\ufeff# A comment\nexclude = ["docs"]\n{pinned}'.replace("\n", "\r\n").encode())
    assert engine.run_validation(shop, "test").output == "fine"
    assert not (root / "ran").exists()


def test_a_command_has_no_shell_no_input_and_no_arguments_from_the_caller(engine, root, shop):
    words = ["$HOME", "*", "a b; touch ran"]
    script = "import os, sys; print(sys.argv[1:], os.getcwd(), repr(sys.stdin.read()))"
    commands = f"test = {json.dumps([sys.executable, '-c', script, *words])}\nlint = ['echo a && echo b']"
    write_files(root, {".code-context.toml": f"[commands]\n{commands}"})
    engine.services.workspace.trust.pin(root, declared_in(root))
    assert declared_in(root).timeout == 300
    assert engine.run_validation(shop, "test").output == f"{words} {root} ''"
    with pytest.raises(NotFound, match="Choose from test, lint"):
        engine.run_validation(shop, "test -k x")
    with pytest.raises(InvalidArgument):
        engine.run_validation(shop, "test", arguments=["-k"])
    with pytest.raises(InvalidArgument, match="cannot be started"):
        engine.run_validation(shop, "lint")


def test_no_secret_of_the_daemon_reaches_a_command(engine, shop, trust, monkeypatch):
    for name in ("CODE_CONTEXT_TOKEN", "CODE_CONTEXT_EMBEDDING_KEY", "HF_TOKEN", "DATABASE_URL", "CARGO_HOME_TOKEN"):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("JAVA_HOME", "/opt/java")
    trust(test="import os; print([name for name, it in os.environ.items() if it in ('hunter2', '/opt/java')])")
    assert engine.run_validation(shop, "test").output == "['JAVA_HOME']"


def test_the_time_limit_ends_the_whole_process_group(engine, shop, trust):
    trust(timeout=1, test=WITH_A_CHILD + "time.sleep(600)")
    run = engine.run_validation(shop, "test")
    assert (run.timed_out, run.passed, run.exit_code) == (True, False, None)
    assert "TIMED OUT" in run.render()
    # On a very busy machine the limit can come before there is a child.
    eventually(lambda: not run.output or has_ended(int(run.output)))


def test_a_child_left_behind_neither_delays_nor_outlives_the_run(engine, shop, trust):
    trust(test=WITH_A_CHILD)
    run = engine.run_validation(shop, "test")
    assert run.passed
    eventually(lambda: has_ended(int(run.output)))


def test_one_command_or_restore_at_a_time(engine, root, shop, trust):
    trust(test="import os, time\nopen('began', 'w').close()\nwhile os.path.exists('began'): time.sleep(0.02)")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(engine.run_validation, shop, "test")
        eventually((root / "began").exists)
        try:
            for tool in (engine.run_validation, engine.restore_checkpoint):
                with pytest.raises(Conflict, match="still running"):
                    tool(shop, "test")
        finally:
            (root / "began").unlink()
    assert first.result().passed


def test_a_failure_deep_in_long_output_is_kept_and_mapped(engine, shop, trust):
    noise = "print('test_error_page PASSED\\n' * 20_000, flush=True)\n"
    failure = "import traceback, billing.tax\ntry: billing.tax.rate('EU')\nexcept KeyError: traceback.print_exc()\n"
    trust(test=f"{noise}{failure}{noise}print('1 failed'); exit(3)", quiet=noise)
    run = engine.run_validation(shop, "test", token_budget=400)
    assert (run.passed, run.exit_code) == (False, 3)
    assert [(it.path, it.line, it.symbol) for it in run.failures] == [("billing/tax.py", 2, "rate")]
    assert engine.get_chunk(run.failures[0].chunk_id).start_line == 1
    assert "KeyError: 'EU'" in run.render()
    assert run.render().endswith("\n1 failed")
    assert run.omitted_lines > 39_900
    assert len(engine.run_validation(shop, "quiet").render()) < 500


def test_the_common_tools_failures_are_mapped_to_symbols(engine, shop, trust):
    output = """
billing/tax.py:1: DeprecationWarning: old
  File "/usr/lib/python3/billing/tax.py", line 2, in rate
\x1b[31mFAILED\x1b[0m tests/test_tax.py::TestTax::test_rate[EU] - assert False
    pay_test.go:3: no
\tat com.shop.Cart.total(Cart.java:2)
./web/cart.ts(2,10): error TS2304: Cannot find name 'price'.
"""
    trust(test=f"print({output!r}); exit(1)")
    symbols = [it.symbol for it in engine.run_validation(shop, "test").failures]
    assert symbols == ["TestTax.test_rate", "TestPay", "Cart.total", "total"]


def transcript_of(*parts):
    transcript = Transcript()
    for part in parts:
        transcript.feed(part)
    transcript.finish()
    return transcript


@given(st.integers(0, 60))
def test_output_reads_as_in_a_terminal_wherever_it_is_cut(cut):
    data = "10%\r50%\r100%\r\n\x1b[1;31merror\x1b[0m: π\r\n\nlast".encode() + b"\xff"
    assert transcript_of(data[:cut], data[cut:]).excerpt(1000, passed=False) == ("100%\nerror: π\n\nlast\ufffd", 0)


@given(st.lists(st.sampled_from(["ok", "", "error: " + "x" * 80, "y" * 3000])), st.integers(100, 3000))
def test_an_excerpt_fits_its_room_and_counts_the_rest(lines, room):
    text, omitted = transcript_of("".join(f"{line}\n" for line in lines).encode()).excerpt(room, passed=False)
    assert len(text) <= room
    if any(lines):
        assert sum(not line.startswith("[…") for line in text.split("\n")) + omitted == len(lines)
