"""The rules by which `scripts/labels` turns a compiler's answers into figures."""

import json

from scripts.labels.answers import Answers, Definition, Use
from scripts.labels.cases import cases_of, sample
from scripts.labels.scoring import averages, outcome_of

ANSWERS = Answers(
    "a compiler",
    ["shapes", "main"],
    [
        Definition("Shape.area", "area", "method", "shapes", 1),
        Definition("Polygon.area", "area", "method", "shapes", 2, ("Shape.area",)),
        Definition("Square.area", "area", "method", "shapes", 3, ("Polygon.area",)),
        Definition("Circle.area", "area", "method", "shapes", 4, ("Shape.area",)),
        Definition("unused", "unused", "function", "shapes", 5),
    ],
    [
        Use("main", 1, "area", ("Shape.area",)),
        Use("main", 2, "area", ("Square.area",)),
        Use("main", 3, "alias", ("Square.area",)),
        Use("main", 4, "area", ("Circle.area",)),
        Use("main", 5, "area", ()),
        Use("main", 6, "area", ("Square.area",), judged=False),
        Use("unread", 1, "area", ("Square.area",)),
    ],
)


def test_answers_are_kept_whole():
    assert Answers.from_json(json.dumps(ANSWERS)) == ANSWERS


def test_bases_and_unbound_names_count_neither_way_but_a_sibling_override_does():
    cases = {it["line"]: it for it in cases_of(ANSWERS)}
    assert list(cases) == [1, 3, 4]
    assert cases[3]["references"] == [("main", 2), ("main", 3)]
    assert cases[3]["related"] == [("main", 1), ("main", 5), ("main", 6), ("shapes", 1), ("shapes", 2)]
    assert {("main", 2), ("main", 4)} < set(cases[1]["related"])


def test_a_sample_is_half_methods_and_follows_its_seed():
    cases = [
        {"kind": kind, "path": kind, "line": line, "name": "x"} for kind in ("method", "type") for line in range(50)
    ]
    assert [it["kind"] for it in sample(cases, 4, seed=0)] == ["method", "method", "type", "type"]
    assert sample(cases, 4, seed=0) == sample(cases, 4, seed=0) != sample(cases, 4, seed=1)
    assert len(sample(cases[:51], 10, seed=0)) == len(sample(cases[49:], 10, seed=0)) == 10


def test_a_definition_without_rows_lowers_recall_and_leaves_precision():
    _, square, circle = cases_of(ANSWERS)
    rows = [{"path": "main", "line": line, "certainty": "resolved"} for line in (1, 2, 4, 5)]
    rows += [
        {"path": "main", "line": 3, "certainty": "possible"},
        {"path": "unread", "line": 9, "certainty": "resolved"},
    ]
    outcomes = [outcome_of(square, rows, {"main"}), outcome_of(circle, [], {"main"})]
    assert dict(outcomes[0].differences()) == {"wrong": [("main", 4)], "missing": [], "possible": [("main", 3)]}
    assert averages(outcomes) == {
        "resolved_precision": 0.5,
        "resolved_recall": 0.25,
        "listed_precision": 2 / 3,
        "listed_recall": 0.5,
    }
