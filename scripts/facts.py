"""Print what is read from one source file: `.venv/bin/python scripts/facts.py FILE`."""

import sys
from pathlib import Path

from code_context.facts.dump import dump
from code_context.frameworks.namings import ADDITIONS
from code_context.languages.reading import parse_file

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    parsed = parse_file(sys.argv[1], Path(sys.argv[1]).read_text("utf-8-sig"), ADDITIONS)
    if not parsed.facts:
        sys.exit(f"{sys.argv[1]} has no facts: {parsed.problem or f'{parsed.language} is only searched as text'}")
    print(dump(parsed.facts, parsed.uses))
