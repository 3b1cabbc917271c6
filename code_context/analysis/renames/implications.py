"""What else a rename means, which its patch does not do."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from code_context.analysis.consumers import ProjectUses
from code_context.analysis.links import Links
from code_context.analysis.renames.kindred import Kindred, declaration_of, holder_of
from code_context.analysis.renames.moves import Move
from code_context.analysis.renames.records import Implication, renaming_of
from code_context.analysis.renames.spellings import words_of
from code_context.frameworks.entities import is_marked_as_stored
from code_context.languages.catalogue import conventions_of, is_unbound
from code_context.store.index import SymbolRow

_SHOWN_BASES = 3  # The last, since mixins come before the class that a type extends.


def implications_of(
    links: Links, kindred: Kindred, new: str, moves: Sequence[Move], made: Sequence[Move]
) -> Iterator[Implication]:
    """Of the `moves` that its name calls for, the plan has `made` some."""
    symbol = kindred.symbol
    if is_unbound(language := links.index.files[symbol.file_id].language):
        yield from _without_binding(links, language, new)
    yield from (_file(it) for it in moves if it not in made)
    yield from _conventions(links, kindred)
    if stored := next((it for it in kindred.members if _is_stored(links, it)), None):
        message = f"The database knows {stored.qualified_name} by its name: add a migration, or pin the old name."
        yield Implication("migration", message, links.index.files[stored.file_id].path)
    if links.is_remote(symbol):
        yield Implication("stubs", "It is an rpc: generate its stubs again, and release servers and clients together.")
    elif _is_public(links, symbol):
        yield Implication("export", f"{symbol.qualified_name} is public, so code outside this project may use it.")
    yield from _callers_by_name(links, kindred)


def in_other_projects(found: Sequence[ProjectUses]) -> Iterator[Implication]:
    for each in found:
        places = {it[:2] for uses in each.searches for it in (*uses.found, *uses.inherited, *uses.overriding)}
        places.update((it.file_id, it.line) for symbols in each.overrides.values() for it in symbols)
        if places:
            path, line = min((each.snapshot.index.files[file_id].path, line) for file_id, line in places)
            more = f" and {len(places) - 1} more" if len(places) > 1 else ""
            message = f"Project {each.snapshot.project.id} uses it, and is not in the patch: {path}:{line}{more}."
            yield Implication("project", f"{message} find_references with across_projects=true lists its uses.")


def _without_binding(links: Links, language: str, new: str) -> Iterator[Implication]:
    files = links.index.files
    message = (
        f"No use is bound in {language}, so the patch renames only the definitions and the lines that you include."
    )
    yield Implication("unbound", f"{message} A use that is left among the lines to review will break.")
    if taken := next((it for it in links.index.symbols_named(new) if files[it.file_id].language == language), None):
        path = files[taken.file_id].path
        yield Implication("unbound", f"{path}:{taken.line} defines {new} too. Check that the two cannot clash.", path)


def _file(move: Move) -> Implication:
    path, name = move.file.path, PurePosixPath(move.new_path).name
    if not move.is_safe:
        return Implication("file", f"{path} is named after it. If you make it {name}, mend what names that path.", path)
    renaming = renaming_of(move.file)
    is_needed = bool(renaming.needs_file.search(move.symbol.signature) or renaming.autoloaded.search(path))
    verb = "must" if is_needed else "should"
    return Implication("file", f"{path} {verb} become {name}.", path, move.new_path, is_needed)


def _conventions(links: Links, kindred: Kindred) -> Iterator[Implication]:
    r, symbol = links.plain(), kindred.symbol
    if declaration := declaration_of(links, symbol):
        inferences = [each.inferred_from(r, declaration) for each in r.customs(r.unit(symbol.file_id))]
        inferences.append(r.rules(declaration).inferred_from(r, declaration))
        yield from (Implication("convention", it) for it in inferences if it)
    if symbol.kind == "field" and symbol.parent_id:
        named = [[verb, *words_of(symbol.name)] for verb in ("get", "is", "set")]
        beside = (it for it in links.index.symbols_in(symbol.file_id) if it.parent_id == symbol.parent_id)
        accessors = dict.fromkeys(it.name for it in beside if it.kind == "method" and words_of(it.name) in named)
        if accessors:
            message = f"Its accessors keep their names unless you rename each: {', '.join(accessors)}."
            yield Implication("convention", message)


def _is_stored(links: Links, symbol: SymbolRow) -> bool:
    r, declaration = links.plain(), declaration_of(links, symbol)
    if declaration is None:
        return False
    customs = r.customs(r.unit(symbol.file_id))
    return is_marked_as_stored(r, declaration) or any(each.is_stored(r, declaration) for each in customs)


def _is_public(links: Links, symbol: SymbolRow) -> bool:
    file, traits, holder = links.index.files[symbol.file_id], links.traits(symbol), holder_of(links, symbol)
    code = conventions_of(file.language).code
    if file.role == "test" or traits.is_private or (holder and not _is_public(links, holder)):
        return False
    is_open = code.exports_unmarked == ("members" if holder else "functions")
    return traits.is_exported or (is_open and not symbol.name.startswith(code.private_prefixes))


def _callers_by_name(links: Links, kindred: Kindred) -> Iterator[Implication]:
    """Where a library cannot be read, nothing shows whether it calls a member."""
    for member in kindred.members:
        holder = holder_of(links, member)
        if holder is None or member.kind == "field":
            continue
        if conventions_of(links.index.files[member.file_id].language).code.called_by_name.fullmatch(member.name):
            yield Implication("library", f"The standard library calls methods named {member.name}, and may call this.")
            return
        if not links.traits(member).is_private and (bases := links.unread_bases(holder)):
            named = ", ".join(dict.fromkeys(it.rpartition(".")[2] or "unknown" for it in bases[-_SHOWN_BASES:]))
            message = f"{holder.name} inherits from code that was not read ({named}), which may use either name."
            yield Implication("library", message)
            return
