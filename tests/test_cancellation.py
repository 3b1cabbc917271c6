import os
import subprocess
import sys
import threading

import psutil
import pytest

from code_context import cancellation
from code_context.cancellation import Cancelled
from code_context.processes import run_program
from code_context.store.database import Database, Schema
from tests.support import eventually
from tests.systems import posix_only

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture
def abandoned():
    event = threading.Event()
    with cancellation.ended_by(event):
        yield event


def test_shielded_work_goes_on(abandoned):
    abandoned.set()
    with cancellation.shielded():
        cancellation.check()
    with pytest.raises(Cancelled):
        cancellation.check()


def test_a_statement_is_interrupted_and_the_database_stays_usable(tmp_path, abandoned):
    database = Database(tmp_path / "a.sqlite3", Schema(("CREATE TABLE t (a)",)))
    with pytest.raises(Cancelled), database.read() as connection:
        threading.Timer(0.05, abandoned.set).start()
        connection.execute(ENDLESS).fetchall()
    with pytest.raises(Cancelled), database.read() as connection:
        connection.execute("SELECT 1")
    with database.write() as connection:
        connection.execute("INSERT INTO t VALUES (1)")
    with cancellation.shielded(), database.read() as connection:
        assert connection.execute("SELECT a FROM t").get == 1


def test_a_wait_for_a_lock_ends(abandoned):
    lock = threading.Lock()
    abandoned.set()
    with lock, pytest.raises(Cancelled), cancellation.holding(lock):
        pass


def test_a_program_is_killed(tmp_path, abandoned):
    card = tmp_path / "pid"
    code = f"import os, time; open({str(card)!r}, 'w').write(str(os.getpid())); time.sleep(600)"
    threading.Thread(target=lambda: eventually(lambda: card.exists() and card.read_text()) and abandoned.set()).start()
    with pytest.raises(Cancelled):
        run_program([sys.executable, "-c", code], b"", os.environ, 600)
    assert not psutil.pid_exists(int(card.read_text()))


def test_a_slow_program_gets_all_of_its_input():
    code = "import sys, time; time.sleep(0.3); print(len(sys.stdin.buffer.read()))"
    assert int(run_program([sys.executable, "-c", code], bytes(1_000_000), os.environ, 600).stdout) == 1_000_000


@posix_only
def test_a_program_that_runs_out_of_time_leaves_what_it_wrote():
    with pytest.raises(subprocess.TimeoutExpired) as caught:
        run_program(["sh", "-c", "echo so far; exec sleep 600"], b"", os.environ, 1)
    assert caught.value.stdout == b"so far\n"
