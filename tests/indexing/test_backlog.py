from code_context.indexing.backlog import MOST_EDITS, Backlog

BULK = [f"bulk{number}" for number in range(MOST_EDITS + 1)]


def paths(tasks):
    return [task.path for task in tasks]


def test_edits_overtake_bulk_work_and_forced_work_comes_last():
    backlog = Backlog()
    backlog.redo(["forced"])
    backlog.add(BULK, BULK)
    backlog.add(["edited", BULK[-1]], ["edited", *BULK])
    assert paths(backlog.take(len)) == ["edited", BULK[-1]]
    assert paths(backlog.take(len))[0] == BULK[0]


def test_an_answer_waits_for_neither_later_writes_nor_forced_work():
    backlog = Backlog()
    backlog.add(["mine"], ["mine"])
    ticket, tasks = backlog.ticket, backlog.take(len)
    backlog.add(["theirs"], ["theirs"])
    backlog.redo(["forced"])
    assert backlog.owed(ticket) == 1
    backlog.finish(tasks)
    assert (backlog.owed(ticket), backlog.owed(backlog.ticket), len(backlog)) == (0, 1, 2)


def test_large_files_make_small_batches():
    backlog = Backlog()
    backlog.add(BULK, BULK)
    assert len(backlog.take(lambda _: 2_000_000)) == 1


def test_a_path_that_is_queued_again_while_it_is_read_counts_once():
    backlog = Backlog()
    backlog.add(["a", "b"], ["a", "b"])
    first = backlog.take(len)
    backlog.add(["a"], ["a"])
    assert (backlog.owed(backlog.ticket), len(backlog), backlog.done) == (2, 2, 0)
    backlog.finish(first)
    assert (backlog.owed(backlog.ticket), len(backlog), backlog.done) == (1, 1, 1)
