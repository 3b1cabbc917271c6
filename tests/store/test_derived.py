import weakref


class Table:
    def __init__(self, index, other):
        self.generation = index.generation


def test_an_ended_question_does_not_keep_the_tables_of_a_past_generation(engine, root):
    project = engine.add(root, {"a.py": "def a(): ..."})
    with engine.call.open(project) as ended:
        old = weakref.ref(ended.index.cached(Table))
    assert old() is not None

    (root / "b.py").write_text("def b(): ...")
    with engine.call.open(project) as snapshot:
        assert snapshot.index.cached(Table).generation > ended.index.generation
    assert old() is None
