import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from code_context import cancellation
from code_context.errors import InvalidArgument
from code_context.platform import priority
from code_context.platform.programs import find_program, own_python
from code_context.processes import run_program
from code_context.server.access import Access
from code_context.settings import Settings
from code_context.workspace.commands import run_command
from tests.support import eventually, has_ended, write_files
from tests.systems import IS_WINDOWS, posix_only, windows_only

# It writes its child's id to a file and to its output, which the child holds open.
WITH_A_CHILD = """
import pathlib, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
print(child.pid, flush=True)
pathlib.Path(sys.argv[1] + ".draft").write_text(str(child.pid))
pathlib.Path(sys.argv[1] + ".draft").replace(sys.argv[1])
time.sleep(600)
"""


def child_in(file):
    eventually(file.exists)
    return int(file.read_text())


def output_of(arguments, root):
    run = run_command(arguments, root, 60, lambda *_: None, threading.Event())
    return run.transcript.excerpt(2000, passed=False)[0]


def test_a_cancelled_program_ends_with_its_children(tmp_path):
    abandoned, file = threading.Event(), tmp_path / "child"

    def run():
        with cancellation.ended_by(abandoned):
            run_program([sys.executable, "-c", WITH_A_CHILD, str(file)], b"", os.environ, 600)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        child = child_in(file)
        abandoned.set()
        assert isinstance(running.exception(), cancellation.Cancelled)
    eventually(lambda: has_ended(child))


def test_a_program_that_runs_out_of_time_gives_what_it_had_written(tmp_path, monkeypatch):
    def time_out_once_written(*_):
        child_in(tmp_path / "child")
        raise subprocess.TimeoutExpired("program", 1)

    monkeypatch.setattr("code_context.processes._before", time_out_once_written)
    with pytest.raises(subprocess.TimeoutExpired) as late:
        run_program([sys.executable, "-c", WITH_A_CHILD, str(tmp_path / "child")], b"", os.environ, 1)
    assert int(late.value.stdout) == child_in(tmp_path / "child")


def test_a_watched_family_ends_when_its_starter_is_killed(tmp_path):
    starter = """
import sys, time
from code_context.platform.families import Family
with Family.started([sys.executable, "-c", *sys.argv[1:]], watched=True):
    time.sleep(600)
"""
    python, environment = own_python(os.environ)
    with subprocess.Popen([python, "-c", starter, WITH_A_CHILD, tmp_path / "child"], env=environment) as process:
        child = child_in(tmp_path / "child")
        process.kill()
    eventually(lambda: has_ended(child))


def test_a_program_is_not_looked_for_in_the_current_directory(root, monkeypatch):
    for name in ("planted", "planted.exe", "planted.cmd"):
        write_files(root, {name: ""}).joinpath(name).chmod(0o755)
    monkeypatch.chdir(root)
    assert find_program("planted") is None
    monkeypatch.setenv("PATH", str(root))
    assert find_program("planted") == str(root / ("planted.exe" if IS_WINDOWS else "planted"))


@windows_only
def test_a_batch_file_is_found_as_a_shell_finds_it_and_gets_its_words_as_they_are(root, monkeypatch):
    batch = f'@"{sys.executable}" -c "import sys; print(sys.argv[1:])" %*\r\n'
    write_files(root, {"my tools/npm": "#!/bin/sh\n", "my tools/npm.cmd": batch})
    words = ["test", "a b", "x&echo", "a>b", "--in=c d\\"]
    assert output_of(["./my tools/npm", *words], root) == str(words)
    monkeypatch.setenv("PATH", str(root / "my tools"), prepend=os.pathsep)
    assert output_of(["npm", "test"], root) == "['test']"
    with pytest.raises(InvalidArgument, match="a batch file cannot be given '%'"):
        output_of(["npm", "%PATH%"], root)


@windows_only
def test_on_windows_bulk_work_lowers_the_process_and_a_query_raises_it():
    process = psutil.Process()
    try:
        priority.lower_priority()
        with priority.awaited():
            assert process.nice() == psutil.NORMAL_PRIORITY_CLASS
        assert process.nice() == psutil.BELOW_NORMAL_PRIORITY_CLASS
    finally:
        process.nice(psutil.NORMAL_PRIORITY_CLASS)


@posix_only
def test_threads_that_bulk_work_starts_give_way_too():
    script = """
import os, threading
from code_context.platform.priority import lower_priority
def bulk():
    lower_priority()
    threading.Thread(target=lambda: print(os.nice(0))).start()
threading.Thread(target=bulk).start()
threading.Event().wait(0.2)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) >= priority.BULK_NICENESS


@windows_only
def test_on_windows_a_connection_is_let_in_by_the_user_of_its_process(tmp_path, monkeypatch):
    # Wine knows a socket's process only once that has set an option on it.
    script = """
import socket, sys
client = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
client.send(b".")
input()
"""
    monkeypatch.setattr("code_context.server.access.owners_can_be_learnt", lambda: True)
    access, pipe = Access(Settings(home=tmp_path)), subprocess.PIPE
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", script, str(listener.getsockname()[1])], stdin=pipe) as client,
        listener.accept()[0] as served,
    ):
        served.recv(1)
        ends = served.getsockname(), served.getpeername()
        assert access.admits(b"", *ends)
        with monkeypatch.context() as another:
            another.setattr(psutil.Process, "username", lambda it: "me" if it.pid == os.getpid() else "stranger")
            assert not access.admits(b"", *ends)
        client.communicate(b"\n")
        assert not access.admits(b"", *ends)
