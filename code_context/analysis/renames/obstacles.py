"""What stops a rename, as far as that shows without binding the patched text."""

import posixpath
from collections.abc import Iterator, Sequence

from code_context.analysis.links import Links
from code_context.analysis.proofs import family_of
from code_context.analysis.renames.kindred import Kindred, declaration_of, holder_of
from code_context.analysis.renames.records import Obstacle, Replacement, Texts, by_file, renaming_of
from code_context.binding import relatives, types
from code_context.binding import values as v
from code_context.binding.sources import mount_of
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.facts.kinds import FUNCTION_KINDS, LABEL_KINDS
from code_context.facts.packed import decode_uses
from code_context.languages.conventions import Pattern
from code_context.store.index import SymbolRow


def of_the_names(links: Links, kindred: Kindred, new: str) -> Iterator[Obstacle]:
    symbol, files = kindred.symbol, links.index.files
    own, is_member = renaming_of(files[symbol.file_id]), _is_member(links, symbol)
    fixed = own.fixed_members if is_member else own.fixed_names
    family = family_of(files[symbol.file_id])
    users = {it.file_id for uses in kindred.searches.values() for it in uses.found if it.certainty == "resolved"}
    dialects = {own, *(renaming_of(files[it]) for it in users if family_of(files[it]) == family)}
    reserved = [it.reserved_for_members if is_member and it.reserved_for_members else it.reserved for it in dialects]
    if symbol.kind in LABEL_KINDS or not own.name.fullmatch(symbol.name.lstrip("$")):
        message = f"{symbol.name} is not a name that can be changed."
    elif fixed.fullmatch(symbol.name):
        message = f"The language or its standard library uses {symbol.name} by that name, so it must keep it."
        yield Obstacle("library", message, symbol.file_id, symbol.line)
        return
    elif new == symbol.name:
        message = f"It is called {new} already."
    elif not own.name.fullmatch(new.lstrip("$") if symbol.name.startswith("$") else new):
        message = f"{new[:200]!r} is not a valid name in {files[symbol.file_id].language}. Give the bare new name."
    elif any(new in each for each in reserved) or fixed.fullmatch(new):
        message = f"{new} is reserved by the language. Choose another name."
    elif own.objection and (reason := own.objection(symbol.name, new, symbol.kind)):
        message = f"It cannot be called {new}: {reason}."
    else:
        return
    yield Obstacle("name", message, symbol.file_id, symbol.line)


def of_the_files(links: Links, kindred: Kindred, new: str, edits: Sequence[Replacement]) -> Iterator[Obstacle]:
    files, symbol = links.index.files, kindred.symbol
    own, holder = renaming_of(files[symbol.file_id]), holder_of(links, symbol)
    folder = posixpath.dirname(files[symbol.file_id].path)
    for file_id, inside in by_file(edits).items():
        file, line = files[file_id], inside[0].spot.line
        if file.role in ("generated", "vendored"):
            remedy = "Change what it is made from" if file.role == "generated" else "It is another project's"
            yield Obstacle("generated", f"This file is {file.role}, and would have to change. {remedy}.", file_id, line)
        if _becomes(own.folder_private, symbol.name, new) and posixpath.dirname(file.path) != folder:
            yield Obstacle("capture", f"{new} would be private to its package, but is used here.", file_id, line)
        if holder and _becomes(own.type_private, symbol.name, new):
            lines = range(holder.start_line, holder.end_line + 1) if file_id == holder.file_id else ()
            for edit in (it for it in inside if it.spot.line not in lines):
                message = f"{new} would be private to {holder.name}, but is used here."
                yield Obstacle("capture", message, *edit.spot[:2])


def of_libraries(links: Links, kindred: Kindred, new: str) -> Iterator[Obstacle]:
    for member in kindred.members:
        if _is_member(links, member):
            if base := _library_member(links, member, member.name) or _marked_override(links, member):
                message = f"{member.qualified_name} overrides {base}, so it must keep its name."
                yield Obstacle("library", message, member.file_id, member.line)
            elif base := _library_member(links, member, new):
                message = f"As {new}, {member.qualified_name} would override {base}."
                yield Obstacle("clash", message, member.file_id, member.line)


def of_later_locals(links: Links, texts: Texts, new: str, edits: Sequence[Replacement]) -> Iterator[Obstacle]:
    """Binding takes a read that comes before a local's first assignment for a global's, as no sound program has one."""
    index = links.index
    for file_id, inside in by_file(edits).items():
        hoisting, lines = renaming_of(index.files[file_id]).hoisting, texts.lines(file_id)
        bare = [it.spot for it in inside if not lines[it.spot.line - 1].endswith(b".", 0, it.spot.column)]
        for offset in links.locals_named(file_id, new) if new.encode() in b"".join(lines) else ():
            local = texts.place(file_id, offset)
            function = index.symbol_at(file_id, local.line)
            if function and hoisting.search(lines[local.line - 1][: local.column].decode()):
                message = f"{new} would mean the local of line {local.line} here."
                yield from (
                    Obstacle("capture", message, *it[:2]) for it in bare if function.line < it.line < local.line
                )


def _becomes(form: Pattern, old: str, new: str) -> bool:
    return bool(form.match(new)) and not form.match(old)


def _is_member(links: Links, symbol: SymbolRow) -> bool:
    return symbol.kind in ("method", "field", "property", "constructor") or holder_of(links, symbol) is not None


def _library_member(links: Links, member: SymbolRow, name: str) -> str | None:
    """The member of this name that its type has from the standard library, or from one whose source can be read."""
    if standard := _standard_member(links, member, name):
        return standard
    if not links.traits(member).has_library_base:
        return None
    r = links.wide()
    declaration = relatives.declaration_of(r, member.id)
    holder = declaration and types.holder_of(r, declaration)
    if declaration is None or holder is None or "assigned" in declaration.flags:
        return None
    for base in (it for it in types.ancestry(r, holder) if mount_of(it.file_id)):
        for each in r.declared(r.unit(base.file_id), v.InstanceValue(base), name, Space.VALUE).declarations:
            is_alike = (each.kind in FUNCTION_KINDS) == (member.kind in FUNCTION_KINDS)
            if "private" not in each.flags and (is_alike or not r.rules(declaration).methods_apart):
                return f"{base.name}.{name} in {r.sources_of(base.file_id).name}"
    return None


def _standard_member(links: Links, member: SymbolRow, name: str) -> str | None:
    renaming, holder = renaming_of(links.index.files[member.file_id]), holder_of(links, member)
    interface_of = renaming.standard_interface
    if interface_of is None or holder is None or member.kind not in renaming.serving_kinds:
        return None
    interface = interface_of(name, member.signature.replace(member.name, name), links.library_bases(holder))
    return f"{interface}.{name}" if interface else None


def _marked_override(links: Links, member: SymbolRow) -> str | None:
    """Without a library's source, a mark or a call of the base's member shows that it overrides one."""
    declaration, r = declaration_of(links, member), links.plain()
    if declaration is None or links.overridden(member):
        return None
    if r.parent(declaration).kind == "impl":
        return "a member of a library's trait" if links.traits(member).has_library_base else None
    mark = renaming_of(links.index.files[member.file_id]).override_mark
    modifiers = member.signature.replace(member.name, "")
    if any(map(mark.search, (modifiers, *declaration.decorators))) or _calls_its_base(links, member):
        return "a member of a library's type"
    return None


def _calls_its_base(links: Links, member: SymbolRow) -> bool:
    r = links.plain()
    unit, packed = r.unit(member.file_id), r.sources.listed_under(member.name).get(member.file_id)
    for use in decode_uses(packed) if packed and links.traits(member).has_library_base else ():
        row = unit.rows[use.expression]
        row = unit.rows[row.callee] if isinstance(row, e.CallOf) else row
        is_inside = member.start_line <= use.line <= member.end_line
        if is_inside and isinstance(row, e.Member) and isinstance(unit.rows[row.receiver], e.SuperOf):
            return True
    return False
