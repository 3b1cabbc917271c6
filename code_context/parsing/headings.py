"""Find the headings of Markdown and reStructuredText, each as its first line and its title."""

import re

TITLE_CHARACTERS = 200

_HASHES = re.compile(r" {0,3}#{1,6}[ \t]+(\S.*)")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_UNDERLINE = re.compile(r"([=\-~^\"#*+])\1{2,}\s*$")


def markdown_headings(lines: list[str]) -> list[tuple[int, str]]:
    headings = []
    fence = ""
    in_front_matter = lines[0] == "---"
    for row, line in enumerate(lines):
        if in_front_matter:
            in_front_matter = row == 0 or line != "---"
        elif found := _FENCE.match(line):
            if not fence:
                fence = found[1]
            elif found[1].startswith(fence):
                fence = ""
        elif fence:
            continue
        elif found := _HASHES.match(line):
            headings.append((row + 1, found[1].rstrip().rstrip("#").rstrip()[:TITLE_CHARACTERS]))
        elif line.startswith(("===", "---")) and _is_underlined(lines, row) and not _HASHES.match(lines[row - 1]):
            headings.append((row, lines[row - 1].strip()[:TITLE_CHARACTERS]))
    return headings


def rst_headings(lines: list[str]) -> list[tuple[int, str]]:
    headings = []
    for row, line in enumerate(lines):
        if _UNDERLINE.match(line) and _is_underlined(lines, row) and len(line) >= len(lines[row - 1].rstrip()):
            overlined = row > 1 and lines[row - 2] == line
            headings.append((row - overlined, lines[row - 1].strip()[:TITLE_CHARACTERS]))
    return headings


def _is_underlined(lines: list[str], row: int) -> bool:
    """Whether the line at `row` is a rule under a one-line paragraph."""
    if row == 0 or not _UNDERLINE.match(lines[row]) or not any(map(str.isalnum, lines[row - 1])):
        return False
    return row == 1 or not lines[row - 2].strip() or lines[row - 2] == lines[row]
