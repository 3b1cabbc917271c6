"""What masking secrets hides in real trees, and its share of the processor time of a first index."""

import argparse
import contextlib
import re
import time
from pathlib import Path

import psutil

from code_context.languages.reading import parse_file
from code_context.sources.secrets.masking import secret_spans, with_masks
from code_context.sources.text import decode
from scripts.benchmarks.harness import django, heading, row, scratch
from tests.support import Engine


def processor_seconds() -> float:
    """Of this process and its children, ended or not."""
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def first_index(tree: Path) -> tuple[float, list[str], set[str]]:
    """Its processor time, the files that it holds, and the names that they define."""
    with scratch() as home, contextlib.closing(Engine(home)) as engine:
        start, project = processor_seconds(), engine.add(tree)
        while engine.index_project(project).state == "indexing":
            pass
        seconds = processor_seconds() - start
        with engine.call.open(project) as snapshot:
            return seconds, list(snapshot.index.paths), set(snapshot.index.symbol_names())


def syntax_of(path: str, text: str) -> object:
    parsed = parse_file(path, text)
    return [(symbol.name, symbol.line) for symbol in parsed.symbols], sorted(parsed.uses), parsed.error_lines


def measure(tree: Path) -> list[str]:
    """Print the tree's row, and return each mask with the text before it."""
    index_seconds, paths, defined = first_index(tree)
    texts = {path: decode((tree / path).read_bytes()) for path in paths}
    start = time.process_time()
    found = {path: spans for path, text in texts.items() if (spans := secret_spans(path, text))}
    seconds = time.process_time() - start

    masks, names_hidden, reparsed = [], 0, 0
    for path, spans in found.items():
        text = texts[path]
        reparsed += syntax_of(path, text) != syntax_of(path, with_masks(text, spans))
        for first, end in spans:
            # A password such as `root` can be spelt like a name by chance. These need a look.
            is_name = not defined.isdisjoint(re.findall(r"\w{4,}", text[first:end]))
            names_hidden += is_name
            before = text[max(0, first - 40) : first].rpartition("\n")[2].lstrip()
            masks.append(f"{'!' if is_name else ' '} {path}: {before}«{text[first:end][:40]}»")
    cost = f"{seconds:.2f} s of {index_seconds:.1f} s, {seconds / index_seconds:.1%}"
    row(tree.name, len(paths), len(found), len(masks), names_hidden, reparsed, cost)
    return masks


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="*", type=Path, help="folders to measure besides Django")
    parser.add_argument("--list", action="store_true", help="print every masked value, to judge which are false")
    options = parser.parse_args(arguments)

    heading("Tree", "Files", "With a mask", "Masks", "Spelt like a defined name", "Parsed otherwise", "Processor time")
    masks = [mask for tree in (django(), *options.trees) for mask in measure(tree.resolve())]
    if options.list:
        print("", *masks, sep="\n")
