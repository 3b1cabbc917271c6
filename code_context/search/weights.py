"""What each signal is worth. docs/ranking.md says what they measure, and how these numbers were fitted.

A score is a log of odds: one point more makes a hit about e times as likely to be the answer.
"""

from code_context.records import Role
from code_context.search.query import Shape

# Every row has one number for each shape of query. A bare name is weighed as a topic.
COLUMNS: dict[Shape, int] = {"name": 0, "topic": 0, "sentence": 1, "report": 2}
Row = tuple[float, float, float]

OF_CHUNKS: dict[str, Row] = {
    "text": (1.1, 1.7, 1.6),
    "coverage": (0.8, 0.8, 0.9),
    "name": (1.8, 3.4, 2.2),
    "whole name": (0.0, 0.7, 0.1),
    "class name": (1.2, 0.8, 1.0),
    "doc": (0.5, 0.5, 0.5),
    "definition": (1.0, 0.6, 0.7),
    "exact name": (6, 0, 0),
    "stack frame": (12, 12, 12),
    "literal": (6, 6, 6),
    "quote": (1.5, 1.5, 1.5),
    "message": (6, 6, 6),
    "function": (0.5, 1.2, 0.5),
    "size": (1.2, 0.4, 0.3),
    "symbols vector": (1.5, 2.3, 1.7),
    "bodies vector": (2.3, 2.6, 2.1),
}
OF_FILES: dict[str, Row] = {
    "file text": (2.0, 2.2, 2.4),
    "file coverage": (1.8, 2.7, 3.5),
    "file name": (1.5, 0.6, 1.4),
    "whole file name": (1.1, 0.0, 0.4),
    "folder": (2.6, 2.2, 2.3),
    "named file": (1.5, 1.5, 2.0),
    "file's hits": (1.7, 0.3, 1.5),
    "depth": (1.9, 1.7, 1.2),
    "files vector": (1.8, 1.0, 1.8),
    "file's symbols vectors": (0.4, 0.0, 0.1),
    "file's bodies vectors": (0.9, 0.7, 0.7),
}
WEIGHTS = OF_CHUNKS | OF_FILES

# What a file's second hit loses. Its fifth loses twice that.
SAME_FILE: Row = (5, 1.5, 3)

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
ASKED_FOR_ROLE = 7.0
MENTIONED_ROLE = 0.4  # What is left of the cost.

# In a search of all projects: what one loses if it has none of the query, and for each unit of cosine that its
# nearest file is behind another project's.
LACKING_WORDS, LACKING_NEARNESS = 10.0, 40.0
