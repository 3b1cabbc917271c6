"""From the name by which code or another template asks for a template, to its file."""

import posixpath

from code_context.binding.paths import joined, shared_length
from code_context.binding.sources import Sources
from code_context.facts.listings import template_stem
from code_context.languages.catalogue import LANGUAGES, is_bound
from code_context.languages.templates import TEMPLATE_FOLDER, has_template_suffix, is_template
from code_context.store.index import FileRow


def may_be_rendered(file: FileRow) -> bool:
    """Source code is not, even if its folder is called `views`."""
    if is_bound(file.language):
        return has_template_suffix(file.path) or not LANGUAGES[file.language].rules.family
    return is_template(file.path)


def _by_stem(sources: Sources, _earlier: object) -> dict[str, list[FileRow]]:
    found: dict[str, list[FileRow]] = {}
    for file in sources.paths.values():
        if is_template(file.path):
            found.setdefault(template_stem(file.path), []).append(file)
    return found


def templates_called(sources: Sources, asker: str, specifier: str) -> list[int]:
    """The files that the file at `asker` means. `Recorder.note_template` describes the specifier."""
    for name in specifier.split("|"):
        files = sources.cached(_by_stem).get(template_stem(name), [])
        if name.startswith(("./", "../")):
            whole = joined(posixpath.dirname(asker), name)
            files = [file for file in files if _folder_before(file.path, whole) == "/"]
        else:
            files = _nearest(_under_a_root(files, name), asker)
        if files:
            return [file.id for file in files]
    return []


def _folder_before(path: str, name: str) -> str | None:
    """What stands before the name in a path that ends with it, between slashes."""
    if name.endswith(".*"):
        path, name = posixpath.join(posixpath.dirname(path), template_stem(path)), name.removesuffix(".*")
    return f"/{path.removesuffix(name)}" if f"/{path}".endswith(f"/{name}") else None


def _under_a_root(files: list[FileRow], name: str) -> list[FileRow]:
    """A name starts at a folder of templates. Settings may choose any other folder, so that comes second."""
    name = name.partition("/")[2] if name.startswith("@") else name.lstrip("/")  # After Twig's namespace.
    folders = {file: folder for file in files if (folder := _folder_before(file.path, name))}
    rooted = [file for file, folder in folders.items() if TEMPLATE_FOLDER.fullmatch(f"{folder.split('/')[-2]}/")]
    return rooted or [file for file, folder in folders.items() if _is_under_another_root(file, folder, name)]


def _is_under_another_root(file: FileRow, folder: str, name: str) -> bool:
    """A bare `index.html` that a folder of templates has only further down is more likely something else."""
    if TEMPLATE_FOLDER.search(folder):
        return "/" in name or "_" in name
    return bool(TEMPLATE_FOLDER.match(name)) or (file.language in LANGUAGES and has_template_suffix(file.path))


def _nearest(files: list[FileRow], asker: str) -> list[FileRow]:
    """Of several applications' templates, the asker's own. One that overrides its namesake can extend that."""
    here = asker.split("/")
    shared = {file: shared_length(here, file.path.split("/")) for file in files if file.path != asker}
    best = max(shared.values(), default=0)
    return [file for file, length in shared.items() if length == best]
