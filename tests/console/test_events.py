"""The stream of events, as a script reads it."""

import asyncio
import contextlib
import json

import httpx2
import pytest

from code_context import limits
from code_context.errors import LimitExceeded
from code_context.server import activity
from code_context.server.calls import RecentCalls
from code_context.server.events import Events
from tests.support import Daemon, write_files

ROUTE = "/api/v1/events"


@contextlib.contextmanager
def following(daemon, **headers):
    """Gives `until(name, **fields)`, which reads on to such an event, and returns all that it read."""
    with daemon.http.stream("GET", ROUTE, headers=headers) as reply:
        assert reply.headers["content-type"].startswith("text/event-stream")
        lines = (line.partition(": ")[2] for line in reply.iter_lines() if line.startswith(("event:", "data:")))

        def until(wanted, **values):
            seen = []
            for name, data in zip(lines, lines, strict=True):
                seen.append((name, json.loads(data)))
                if name == wanted and values.items() <= seen[-1][1].items():
                    return seen
            return None

        yield until


def test_a_script_follows_a_project_until_the_daemon_stops(tmp_path, root):
    with Daemon(tmp_path / "home") as daemon, following(daemon) as until:
        assert until("ready") == [("calls", {"ended": 0}), ("ready", {})]
        project = daemon.add(root, {"a.py": "def f(): ...", ".code-context.toml": "exclude = ["})
        assert until("project", project_id=project, path=str(root), state="not_started")
        daemon.post("index_project", project_id=project)
        assert ".code-context.toml" in until("project", state="failed")[-1][1]["error"]
        assert until("job", state="failed")
        assert daemon.call("list_projects")["projects"][0]["state"] == "failed"

        (root / ".code-context.toml").unlink()
        daemon.call("index_project", project_id=project)
        seen = dict(until("vectors", state="complete", percent=100))
        assert (seen["project"]["state"], seen["project"]["error"], seen["job"]["state"]) == ("ready", None, "done")
        with following(daemon) as later:
            assert [name for name, _ in later("ready")] == ["project", "job", "vectors", "calls", "ready"]

        daemon.call("remove_project", project_id=project)
        other = write_files(tmp_path / "other", {})
        daemon.call("register_project", path=str(other), project_id=project)
        assert until("project", path=str(root), state="removed")
        assert until("project", path=str(other), project_id=project)
        assert daemon.stop() == 0
        assert until("anything") is None
    assert "ERROR" not in (daemon.home / "daemon.log").read_text("utf-8")


def test_events_are_behind_the_guard_and_end_with_a_sign_in(locked):
    def sign_in():
        return {"Authorization": f"Bearer {locked.http.post('/console/sign-in', json={}).json()['key']}"}

    assert httpx2.get(locked.url + ROUTE, trust_env=False).status_code == 401
    for headers in ({"Host": "rebound.example"}, {"Origin": "http://127.0.0.1:3000"}):
        assert locked.http.get(ROUTE, headers=headers).status_code == 403
    with following(locked, **sign_in()) as until:
        assert until("ready")
        # Later keys push it out.
        for _ in range(100):
            sign_in()
        locked.call("list_projects")
        assert until("calls") is None


async def serve(events, send):
    scope = {"type": "http", "method": "GET", "asgi": {"spec_version": "2.3"}}
    await events.response(lambda: True)(scope, asyncio.Event().wait, send)


async def wait_for(bodies, text):
    while text not in (await asyncio.wait_for(bodies.get(), 60)).get("body", b""):
        pass


def test_a_slow_reader_is_dropped_and_holds_up_no_other(new_engine, root, monkeypatch, caplog):
    engine = new_engine()

    async def stuck(message):
        if message.get("body"):
            await asyncio.Event().wait()

    async def main():
        events, bodies = Events(engine.call.projects, RecentCalls()), asyncio.Queue()
        quick = asyncio.create_task(serve(events, bodies.put))
        await wait_for(bodies, b"event: ready")
        monkeypatch.setattr(limits, "SLOW_READER_SECONDS", 1)
        slow = asyncio.create_task(serve(events, stuck))
        engine.add(root, {"a.py": ""})
        await wait_for(bodies, b"event: project")
        await asyncio.wait_for(slow, 60)
        monkeypatch.setattr(limits, "EVENT_READERS", 1)
        with pytest.raises(LimitExceeded):
            events.response(lambda: True)
        events.close()
        await quick

    asyncio.run(main())
    assert "Dropped a reader" in caplog.text


def test_only_a_project_that_changes_is_looked_at_and_only_for_a_reader(new_engine, root, tmp_path, monkeypatch):
    engine, looked_at, look = new_engine(), [], activity.standing_of
    monkeypatch.setattr(activity, "standing_of", lambda it, projects: looked_at.append(it.id) or look(it, projects))
    idle = engine.add(root, {"a.py": ""})

    async def main():
        events, bodies = Events(engine.call.projects, RecentCalls()), asyncio.Queue()
        reader = asyncio.create_task(serve(events, bodies.put))
        await wait_for(bodies, b"event: ready")
        await asyncio.to_thread(engine.index_project, engine.add(tmp_path / "busy", {"b.py": ""}))
        await wait_for(bodies, b'"state": "done"')
        events.close()
        await reader

    asyncio.run(main())
    assert looked_at.count(idle) == 1
    assert engine.call.projects.listener is None
