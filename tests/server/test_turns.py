import asyncio

from code_context.server.turns import Origin, Turns

FLOOD = Origin("a", "shop", "query_index")


def in_a_loop(test):
    async def run():
        test(Turns(64))

    return lambda: asyncio.run(run())


@in_a_loop
def test_a_flood_leaves_room_for_every_other_kind_of_call(turns):
    flood = [turns.ask(FLOOD) for _ in range(500)]
    assert 2 <= sum(turn.done() for turn in flood) <= 8
    others = [FLOOD._replace(client="b"), FLOOD._replace(project="mill"), FLOOD._replace(tool="find_symbol")]
    assert all(turns.ask(origin).done() for origin in others)


@in_a_loop
def test_one_client_or_project_cannot_take_the_threads_by_varying_its_calls(turns):
    started = [turns.ask(Origin("a", f"p{n}", f"t{n}")).done() for n in range(500)]
    started += [turns.ask(Origin(f"c{n}", "shop", f"t{n}")).done() for n in range(500)]
    assert sum(started) < 64
    assert turns.ask(Origin("b", "mill", "find_symbol")).done()


@in_a_loop
def test_every_call_gets_its_turn_in_order_and_one_that_left_takes_none(turns):
    calls = [turns.ask(FLOOD) for _ in range(50)]
    at_once = sum(turn.done() for turn in calls)
    left = calls.pop(20)
    turns.end(FLOOD, left)
    for turn in calls:
        assert turn.done()
        turns.end(FLOOD, turn)
    assert not left.done()
    assert sum(turns.ask(FLOOD).done() for _ in range(50)) == at_once
