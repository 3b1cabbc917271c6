"""Fit the ranking's weights, and judge them on repositories that they were not fitted to.

    .venv/bin/python -m scripts.fitting SUITES [--write]

SUITES is a folder with `corpora.py`, which fetches source trees, and the case files of each suite. The first run
indexes every tree, and keeps about 4 GB in the benchmarks' cache. docs/ranking.md describes the method.
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from code_context.search import weights
from code_context.search.layout import Floats
from scripts.benchmarks.harness import heading, row
from scripts.fitting.corpus import SUITES, Preparer, prepared_cases
from scripts.fitting.examples import SIGNALS, Example, examples_of, measures
from scripts.fitting.fit import WORTH, current_table, fitted

FOLDS = 5


def held_out_tables(examples: list[Example]) -> dict[str, Floats]:
    """For each repository, weights that were fitted without it."""
    worth: dict[str, float] = defaultdict(float)
    for example in examples:
        worth[example.case.repository] += WORTH[example.case.suite]
    repositories, tables = sorted(worth, key=lambda name: -worth[name]), {}
    for fold in range(FOLDS):
        held = repositories[fold::FOLDS]
        tables |= dict.fromkeys(held, fitted([it for it in examples if it.case.repository not in held]))
    return tables


def report(examples: list[Example], table: Floats) -> None:
    held_out, current = held_out_tables(examples), current_table()
    results: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
    for example in examples:
        each = [measures(example, it) for it in (current, table, held_out[example.case.repository])]
        for name in each[0]:
            results[example.case.suite, name].append([it[name] for it in each])
    heading("", "Cases", "Current", "Fitted", "Cross-validated")
    for (suite, name), rows in results.items():
        row(f"{suite}: {name}", len(rows), *(f"{fmean(column):.3f}" for column in zip(*rows, strict=True)))


def write(table: Floats) -> None:
    file = Path(weights.__file__)
    text = file.read_text(encoding="utf-8")
    for name, values in zip(SIGNALS, table.T.round(1).tolist(), strict=True):
        text = re.sub(rf'(?<=    "{name}": )\(.*?\)', str(tuple(values)), text)
    file.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--write", action="store_true", help="put the fitted weights in search/weights.py")
    options = parser.parse_args()
    Preparer(options.suites).prepare([*SUITES, "commits"])
    examples = [it for it in examples_of(prepared_cases()) if len(it.files)]
    table = fitted(examples)
    report(examples, table)
    if options.write:
        write(table)


if __name__ == "__main__":
    main()
