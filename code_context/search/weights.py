"""What each signal is worth. docs/ranking.md says what they measure, and how these numbers were fitted.

A score is a log of odds: one point more makes a hit about e times as likely to be the answer.
"""

from code_context.records import Role
from code_context.search.query import Shape

# Every row has one number for each shape of query. A bare name is weighed as a topic.
COLUMNS: dict[Shape, int] = {"name": 0, "topic": 0, "sentence": 1, "report": 2}
Row = tuple[float, float, float]

OF_CHUNKS: dict[str, Row] = {
    "text": (1.2, 1.6, 1.9),
    "coverage": (0.4, 0.4, 0.9),
    "name": (0.8, 1.6, 0.8),
    "whole name": (0.2, 1.4, 0.3),
    "class name": (1.1, 0.9, 0.8),
    "full name": (1.6, 2.3, 1.5),
    "doc": (0.5, 0.3, 0.4),
    "identifiers": (0.7, 1.1, 1.2),
    "rare in its file": (0.1, 1.0, 1.2),
    "best of its file": (0.3, 0.0, 1.0),
    "rare name": (0.8, 1.2, 0.4),
    "named class": (0.0, 0.0, 0.8),
    "body": (0.9, 2.1, 1.1),
    "long function": (0.0, 0.0, 0.9),
    "called by a hit": (0.8, 1.0, 0.4),
    "neighbouring files": (1.4, 0.9, 1.1),
    "definition": (0.4, 0.0, 0.3),
    "exact name": (6.0, 0.0, 0.0),
    "stack frame": (16.0, 16.0, 16.0),
    "literal": (6.0, 6.0, 6.0),
    "quote": (1.5, 1.5, 1.5),
    "message": (6.0, 6.0, 6.0),
    "function": (0.2, 1.4, 0.0),
    "size": (0.5, 0.0, 0.6),
    "symbols vector": (1.0, 3.5, 0.9),
    "bodies vector": (2.3, 3.5, 0.5),
}
OF_FILES: dict[str, Row] = {
    "file text": (1.5, 2.2, 1.5),
    "file coverage": (1.2, 1.8, 2.1),
    "file name": (1.0, 0.7, 1.1),
    "whole file name": (1.2, 0.1, 0.9),
    "folder": (1.9, 1.4, 1.6),
    "named file": (0.9, 0.9, 0.9),
    "given path": (3.5, 3.5, 3.5),
    "file's hits": (1.0, 0.8, 0.0),
    "file's definitions": (0.0, 0.1, 1.1),
    "similar commits": (1.6, 1.6, 2.2),
    "depth": (1.1, 0.6, 0.7),
    "files vector": (1.8, 1.6, 1.9),
    "file's symbols vectors": (2.0, 0.1, 0.2),
    "file's bodies vectors": (1.0, 0.8, 0.2),
}
WEIGHTS = OF_CHUNKS | OF_FILES

# What a file's second hit loses. Its fifth loses twice that.
SAME_FILE: Row = (5, 0.7, 0.7)

# Tests and docs repeat the words of what they describe, so they give way unless the query asks for their kind.
ROLE_COSTS: dict[Role, float] = {
    "source": 0,
    "config": 2.5,
    "example": 4,
    "docs": 4.5,
    "test": 5,
    "generated": 6,
    "vendored": 6,
    "translation": 8,
}
DECLARATIONS_COST = (
    2.0  # Of a file that only describes code. One that joins other files costs what generated code does.
)
ASKED_FOR_ROLE = 7.0
MENTIONED_ROLE = 0.4  # What is left of the cost.

# In a search of all projects: what one loses if it has none of the query, and for each unit of cosine that its
# nearest file is behind another project's.
LACKING_WORDS, LACKING_NEARNESS = 10.0, 40.0
