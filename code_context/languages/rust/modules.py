"""Where a module's file may be, and where macros are published. The walker and the rules must agree on both."""

from code_context.binding.paths import joined
from code_context.facts.expressions import Imported
from code_context.languages.rust.crates import ROOT_NAMES

# The namespace of all macros. They are found by name alone, since `#[macro_use]` passes them on without a path.
MACROS = "macro_rules"


def macro_path(name: str) -> str:
    return f"{MACROS}.{name}"


def module_files(importer: str, module: Imported, owns_folder: bool = False) -> list[str]:
    """The likeliest first. `owns_folder` says that the importer keeps its modules beside it, as `mod.rs` does."""
    beside, below = importer.rpartition("/")[0], importer.removesuffix(".rs")
    if module.form == "path":
        return [joined(beside, module.specifier)]
    folders = (beside, below) if owns_folder else (below, beside)
    return [joined(folder, module.specifier + ending) for folder in folders for ending in (".rs", "/mod.rs")]


def usual_parents(path: str) -> list[str]:
    """The files where the `mod` that names this one usually stands."""
    folder = path.removesuffix("/mod.rs").rpartition("/")[0]
    return [f"{folder}.rs", *(joined(folder, each) for each in ("mod.rs", *ROOT_NAMES))]
