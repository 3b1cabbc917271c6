"""The tokens that the model reads in bulk for a tree, by default and at the level `bodies`, or its CPU time."""

import argparse
import contextlib
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from code_context.embedding.prompts import GEMMA
from code_context.settings import EmbedLevel, Settings
from code_context.store.index import Index
from code_context.vectors.stages import Stage, stages_for
from scripts.benchmarks.harness import cpu_seconds, daemon_in, django, heading, index, row, scratch, wait_for_vectors
from tests.support import Engine

SETTINGS: tuple[EmbedLevel, ...] = ("auto", "bodies")


def token_counts(project: Index, stage: Stage, tokenizer: Tokenizer) -> list[int]:
    """One for each distinct passage."""
    files = [file for file in project.files.values() if file.role in stage.roles]
    passages = {passage for file in files for passage in stage.level.passages(project, file).values()}
    encoded = (tokenizer.encode(GEMMA.passage + GEMMA.titled(passage)) for passage in passages)
    return [min(len(tokens), stage.level.max_tokens) for tokens in encoded]


def count_tokens(tree: Path) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(Settings.model_fields["model"].default, "tokenizer.json"))
    heading("`EMBED_LEVEL`", "Level", "Passages", "Tokens")
    totals = dict.fromkeys(SETTINGS, 0)
    with scratch() as home, contextlib.closing(Engine(home)) as engine:
        project = engine.register_project(str(tree)).project_id
        while engine.index_project(project).state == "indexing":
            pass
        with engine.call.open(project) as snapshot:
            for setting in SETTINGS:
                for stage in (stage for stage in stages_for(setting) if stage.computes):
                    counts = token_counts(snapshot.index, stage, tokenizer)
                    totals[setting] += sum(counts)
                    row(setting, stage.level.name, f"{len(counts):,}", f"{sum(counts):,}")
    print(f"\n{totals['auto']:,} tokens by default: {totals['auto'] / totals['bodies']:.3f} of {totals['bodies']:,}.")


def time_the_model(tree: Path, settings: list[EmbedLevel]) -> None:
    """The time includes the text index and the model's load, and on the first run its preparation too."""
    heading("`EMBED_LEVEL`", "Passages", "CPU seconds")
    for setting in settings:
        with scratch() as home, daemon_in(home, embedder="local", embed_level=setting, embed_on_battery=1) as daemon:
            computed = wait_for_vectors(daemon, index(daemon, tree))["computed"]
            row(setting, f"{computed:,}", f"{sum(cpu_seconds(daemon.process.pid)):.0f}")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, nargs="?", help="Django, if none is given")
    parser.add_argument(
        "--model", nargs="+", choices=SETTINGS, help="run the model at these settings; minutes to hours"
    )
    options = parser.parse_args(arguments)

    tree = options.tree.resolve() if options.tree else django()
    if options.model:
        time_the_model(tree, options.model)
    else:
        count_tokens(tree)
