"""Starting the daemon on demand, and stopping it."""

import socket
import subprocess

import psutil
import pytest

from code_context.cli import launch
from code_context.cli.output import ExitCode
from code_context.server.instance import running_instance
from code_context.settings import Settings
from tests.support import commit, write_files


def test_commands_that_race_share_one_daemon_which_owes_nothing_to_their_folder(cli, root, tmp_path):
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')\ndef planted(): ..."
    commit(write_files(root, {"numpy.py": planted, "subprocess.py": planted, ".env": "CODE_CONTEXT_TOKEN=planted"}))
    cli.set(token="sesame")
    racers = [cli.process("symbol", "planted", stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert all("numpy.py:2" in racer.communicate()[0] for racer in racers)
    assert not (tmp_path / "ran").exists()

    daemon = psutil.Process(running_instance(cli.daemon.home).pid)
    assert daemon.environ()["CODE_CONTEXT_DEVICE"] == "cpu"
    assert "sesame" not in " ".join(daemon.cmdline())
    assert cli.daemon.url in cli("serve", "--detach").out
    cli.set(token="wrong")
    refused = cli("list")
    assert (refused.code, "CODE_CONTEXT_TOKEN" in refused.err) == (ExitCode.REFUSED, True)

    assert cli("stop", "--json").json == {"stopped": True, "pid": daemon.pid}
    assert running_instance(cli.daemon.home) is None
    assert cli("stop").out.startswith("No daemon is running")


@pytest.mark.parametrize(("chosen", "used"), [("", "cpu"), ("auto", "cpu"), ("cuda", "cuda"), ("cuda:1", "cuda:1")])
def test_a_daemon_that_starts_by_itself_takes_a_gpu_only_when_told_to(cli, monkeypatch, chosen, used):
    cli.set(device=chosen)
    monkeypatch.setattr(launch, "start", lambda settings: settings)
    assert launch.connect().device == used


def test_without_autostart_nothing_is_started(cli):
    cli.set(autostart=0)
    ran = cli("list", "--json")
    assert (ran.code, ran.json["error"]["code"]) == (ExitCode.UNREACHABLE, "unreachable")
    assert "code-context serve" in ran.err
    assert not cli.daemon.home.exists()


def test_a_daemon_that_cannot_start_gives_its_reason(cli):
    with socket.create_server(("127.0.0.1", cli.daemon.port)):
        ran = cli("list")
    assert ran.code == ExitCode.UNREACHABLE
    assert f"Port {cli.daemon.port} is taken" in ran.err


def test_a_wrong_setting_or_data_folder_is_named(cli, root):
    cli.set(home=write_files(root, {"file": ""}) / "file")
    assert "Cannot keep data in" in cli("list").err
    cli.set(port="many")
    assert "CODE_CONTEXT_PORT" in cli("list").err


def test_a_daemon_whose_folder_is_out_of_sight_is_used_but_not_stopped(cli, daemon, monkeypatch):
    monkeypatch.delenv("CODE_CONTEXT_HOME")
    cli.set(port=daemon.port, autostart=0)
    assert cli("list").code == 0
    assert "Stop it where it was started" in cli("stop").err
    assert daemon.process.poll() is None


def test_a_model_folder_is_spelt_in_full_but_a_repository_cannot_bring_the_default_model(cli, root):
    write_files(root, {"mine/config.json": "", "google/embeddinggemma-2/config.json": ""})
    assert launch.anchored(Settings(embedder="local", model="mine")).model == str(root / "mine")
    assert launch.anchored(Settings(embedder="local")).model == "google/embeddinggemma-2"


def test_a_newer_command_restarts_an_older_daemon_with_the_settings_that_it_had(cli, monkeypatch):
    cli.set(dimensions=128)
    cli("serve", "--detach")
    older = running_instance(cli.daemon.home).pid
    cli("list")
    assert running_instance(cli.daemon.home).pid == older
    monkeypatch.delenv("CODE_CONTEXT_DIMENSIONS")
    monkeypatch.setattr(launch, "__version__", "999.0.0")
    ran = cli("list")
    assert (ran.code, "Restarting the daemon" in ran.err) == (0, True)
    newer = psutil.Process(running_instance(cli.daemon.home).pid)
    assert (newer.pid != older, newer.environ()["CODE_CONTEXT_DIMENSIONS"]) == (True, "128")


def test_an_older_daemon_that_was_started_by_hand_is_named_and_left_running(served, monkeypatch):
    monkeypatch.setattr(launch, "__version__", "999.0.0")
    assert "not 999.0.0. Restart it where it was started" in served("list").err
    assert served.daemon.process.poll() is None
