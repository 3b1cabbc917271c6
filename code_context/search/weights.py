"""What each signal is worth. docs/ranking.md says what they measure, and how these numbers were fitted.

A score is a log of odds: one point more makes a hit about e times as likely to be the answer.
"""

from code_context.records import Role
from code_context.search.query import Shape

# Every row has one number for each shape of query. A bare name is weighed as a topic.
COLUMNS: dict[Shape, int] = {"name": 0, "topic": 0, "sentence": 1, "report": 2}
Row = tuple[float, float, float]

OF_CHUNKS: dict[str, Row] = {
    "text": (1.3, 1.8, 1.4),
    "coverage": (0.5, 0.5, 0.5),
    "name": (1.7, 3.0, 1.9),
    "whole name": (0, 0.7, 0),
    "class name": (1.5, 0.8, 1.2),
    "doc": (0.3, 0.3, 0.3),
    "definition": (1.3, 1.0, 1.1),
    "exact name": (4, 0, 0),
    "stack frame": (8, 8, 8),
    "quote": (1.5, 1.5, 1.5),
    "message": (6, 6, 6),
    "function": (0.4, 1.2, 0.1),
    "size": (1.4, 0.7, 0.6),
    "symbols vector": (1.8, 2.6, 1.9),
    "bodies vector": (2.4, 2.8, 2.2),
}
OF_FILES: dict[str, Row] = {
    "file text": (2.4, 2.8, 2.8),
    "file coverage": (1.9, 3.1, 3.5),
    "file name": (1.9, 1.2, 1.9),
    "whole file name": (1.1, 0, 0.1),
    "folder": (2.5, 2.2, 2.2),
    "named file": (1.5, 1.5, 2.0),
    "file's hits": (1.8, 1.1, 1.3),
    "depth": (1.7, 1.5, 1.0),
    "files vector": (1.2, 1.0, 1.2),
    "file's symbols vectors": (0.5, 0.2, 0),
    "file's bodies vectors": (0.6, 0.5, 0.6),
}
WEIGHTS = OF_CHUNKS | OF_FILES

# What a file's second hit loses. Its fifth loses twice that.
SAME_FILE: Row = (5, 1.5, 3)

# Tests and docs repeat the words of what they describe, so they give way unless the query asks for their kind.
ROLE_COSTS: dict[Role, float] = {
    "source": 0,
    "config": 2,
    "example": 2.5,
    "docs": 3,
    "test": 3,
    "generated": 4,
    "vendored": 4,
    "translation": 5,
}
ASKED_FOR_ROLE = 3.0
# In a search of all projects: what one loses if none of its chunks holds any of the query.
PROJECT_FIT = 10.0
