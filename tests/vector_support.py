"""Ask an `Engine` about its vectors."""

from code_context.records import POSITION_BITS
from tests.support import eventually


def vector_status(engine, project):
    return engine.get_index_status(project).vectors


def finished(engine, project, seconds=60):
    """Index the project, and return its vectors' status once nothing is owed."""
    engine.index_project(project)
    eventually(lambda: vector_status(engine, project).state == "complete", seconds)
    return vector_status(engine, project)


def ask(engine, project, query):
    question = engine.services.projects.vectors.semantic.ask(query)
    with engine.call.open(project) as snapshot:
        return question.over(snapshot.index)


def nearest(engine, project, query, level="bodies", count=5):
    """(path, first line, cosine) of the nearest files or chunks, by vectors alone."""
    question = engine.services.projects.vectors.semantic.ask(query)
    with engine.call.open(project) as snapshot:
        index, similarity = snapshot.index, question.over(snapshot.index)
        ids = similarity.nearest(level, count)
        if level == "files":
            places = [(index.files[one].path, 1) for one in ids]
        else:
            places = [(index.files[one >> POSITION_BITS].path, index.chunk(one).start_line) for one in ids]
        return [(*place, float(cosine)) for place, cosine in zip(places, similarity.cosines(level, ids), strict=True)]
