from types import SimpleNamespace

from code_context.binding import deadline


def test_on_a_busy_machine_the_dear_clock_is_seldom_read_and_the_end_is_still_seen(monkeypatch):
    now, readings = 0, []

    def thread_time():
        readings.append(now)
        return now / 10

    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: now, thread_time=thread_time))
    limit = deadline.Deadline(1_000)
    while not limit.is_past:
        now += 1
    assert now == 10_000
    assert len(readings) < 100
