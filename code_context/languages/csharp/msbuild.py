"""The global usings that MSBuild's files give a C# project: `Using` items, and the implicit ones of its SDK.

There is no build configuration, so an item counts whatever its condition, and only an unconditional one removes any.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from code_context.binding.paths import folders_up
from code_context.binding.sources import Sources

MSBUILD_FILES = (".csproj", ".props", ".targets")

_SYSTEM = ("", ".Collections.Generic", ".IO", ".Linq", ".Net.Http", ".Threading", ".Threading.Tasks")
_EXTENSIONS = tuple(f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Logging"))
_HOSTING = (*_EXTENSIONS, "Microsoft.Extensions.Hosting")
_WEB = tuple(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing"))
# Projects put their own extension methods in these namespaces, so that no file has to import them.
_IMPLICIT_IN_SDK = {
    "microsoft.net.sdk.web": (*_HOSTING, *_WEB, "System.Net.Http.Json"),
    "microsoft.net.sdk.worker": _HOSTING,
    "microsoft.net.sdk.blazorwebassembly": _EXTENSIONS,
    "aspire.apphost.sdk": (*_HOSTING, "Aspire.Hosting", "Aspire.Hosting.ApplicationModel"),
}
_IMPLICIT_WITH_PROPERTY = {
    "usewindowsforms": ("System.Drawing", "System.Windows.Forms"),
    "usemaui": ("Microsoft.Extensions.DependencyInjection", "Microsoft.Maui", "Microsoft.Maui.Controls"),
    "isaspirehost": _IMPLICIT_IN_SDK["aspire.apphost.sdk"],
}
_PROPERTY = re.compile(r"\$\((\w+)\)")
_FILE_ABOVE = re.compile(r"Get(?:PathOf|DirectoryNameOf)FileAbove\(.*?([\w.-]+\.(?:props|targets))", re.IGNORECASE)
_LONGEST_VALUE = 4096  # A property that doubles itself in each line would soon fill the memory.


class GlobalUsing(NamedTuple):
    target: str  # A namespace or a type.
    alias: str = ""


@dataclass(frozen=True, slots=True)
class ProjectUsings:
    usings: tuple[GlobalUsing, ...]
    is_complete: bool  # False if a file or a value could not be read, which may have added more.


def read_msbuild(text: str) -> Element:
    return ElementTree.fromstring(text.lstrip())


class MsBuildProjects:
    """A file belongs to the projects in the nearest folder that has any."""

    def __init__(self, sources: Sources, _earlier: object) -> None:
        self._by_folder: dict[str, list[str]] = {}
        for path in sources.paths:
            if path.endswith(".csproj"):
                self._by_folder.setdefault(posixpath.dirname(path), []).append(path)
        self._usings: dict[str | None, ProjectUsings] = {None: ProjectUsings((), is_complete=True)}

    def folder_around(self, folder: str) -> str | None:
        return next((each for each in folders_up(folder) if each in self._by_folder), None)

    def usings_in(self, sources: Sources, folder: str) -> ProjectUsings:
        home = self.folder_around(folder)
        if home is not None and home not in self._usings:
            evaluations = [_Evaluation(sources, each) for each in self._by_folder[home]]
            usings = tuple(dict.fromkeys(using for each in evaluations for using in each.usings()))
            self._usings[home] = ProjectUsings(usings, all(each.is_complete for each in evaluations))
        return self._usings[home]

    def aliases_of(self, sources: Sources, name: str) -> list[str]:
        aliases = (each for folder in self._by_folder for each in self.usings_in(sources, folder).usings if each.alias)
        return [each.alias for each in aliases if each.target.partition("<")[0].rpartition(".")[2] == name]


class _Item(NamedTuple):
    element: Element
    is_conditional: bool


class _Evaluation:
    """As in MSBuild, all properties and imports are read first, and then the items."""

    def __init__(self, sources: Sources, project: str) -> None:
        self.sources = sources
        folder, name = posixpath.split(project.removesuffix(".csproj"))
        self.properties = dict.fromkeys(("msbuildprojectname", "assemblyname", "rootnamespace"), name)
        self.properties["msbuildprojectdirectory"] = f"/{folder}"
        self.sdks: list[str] = []
        self.items: list[_Item] = []
        self.loaded: set[str] = set()
        self.is_complete = True
        self._load(self._above(folder, "Directory.Build.props"))
        self._load(project)
        self._load(self._above(folder, "Directory.Build.targets"))

    def _above(self, folder: str, name: str) -> str | None:
        """The nearest file of that name in `folder` or above it."""
        paths = (posixpath.join(each, name) for each in folders_up(folder))
        return next((path for path in paths if path in self.sources.paths), None)

    def _load(self, path: str | None) -> None:
        if path is None or path in self.loaded:
            return
        self.loaded.add(path)
        try:
            root = read_msbuild(self.sources.text(self.sources.paths[path].id))
            self.sdks += root.get("Sdk", "").split(";")
            self._take_children(root, posixpath.dirname(path), is_conditional=False)
        except (SyntaxError, ValueError, RecursionError):
            self.is_complete = False

    def _take_children(self, parent: Element, folder: str, *, is_conditional: bool) -> None:
        for element in parent:
            self.properties["msbuildthisfiledirectory"] = f"/{folder}/"
            tag, depends = _tag(element), is_conditional or "Condition" in element.attrib
            if _tag(parent) == "propertygroup":
                self._set(tag, self._expanded(element.text or "").strip(), is_conditional=depends)
            elif tag == "using":
                self.items.append(_Item(element, depends))
            elif "Sdk" in element.attrib or tag == "sdk":
                self.sdks.append(element.get("Sdk") or element.get("Name", ""))
            elif tag == "import":
                self._import(element, folder)
            else:
                self._take_children(element, folder, is_conditional=depends or tag == "otherwise")

    def _set(self, name: str, value: str, *, is_conditional: bool) -> None:
        if not (is_conditional and _is_on(self.properties.get(name))):
            self.properties[name] = value

    def _import(self, element: Element, folder: str) -> None:
        written = self._expanded(element.get("Project", ""))
        if above := _FILE_ABOVE.search(written):
            here = posixpath.join(folder, above[1])
            path = self._above(posixpath.dirname(folder) if here in self.loaded else folder, above[1])
        else:
            path = posixpath.normpath(posixpath.join(f"/{folder}", written.replace("\\", "/"))).lstrip("/")
        if path in self.sources.paths:
            self._load(path)
        elif not above and "Condition" not in element.attrib and not written.startswith("$(MSBuild"):
            self.is_complete = False

    def _expanded(self, value: str) -> str:
        """A property that is not known stays as it is written."""
        expanded = _PROPERTY.sub(lambda name: self.properties.get(name[1].lower(), name[0]), value[:_LONGEST_VALUE])
        return expanded[:_LONGEST_VALUE]

    def usings(self) -> tuple[GlobalUsing, ...]:
        found: dict[str, set[str]] = {namespace: {""} for namespace in self._implicit()}
        for element, is_conditional in self.items:
            alias = self._expanded(_metadata(element, "alias"))
            for target in self._targets(element.get("Include", "")):
                found.setdefault(target, set()).add(alias)
            if not is_conditional:
                for target in self._targets(element.get("Remove", "")):
                    found.pop(target, None)
        return tuple(GlobalUsing(target, alias) for target, aliases in found.items() for alias in sorted(aliases))

    def _targets(self, written: str) -> Iterator[str]:
        for target in self._expanded(written).split(";"):
            if "(" in target:
                self.is_complete = False
            elif target := target.strip().removeprefix("global::"):
                yield target

    def _implicit(self) -> Iterator[str]:
        if not _is_on(self.properties.get("implicitusings")):
            return
        yield from (f"System{ending}" for ending in _SYSTEM)
        for sdk in self.sdks:
            yield from _IMPLICIT_IN_SDK.get(sdk.partition("/")[0].strip().lower(), ())
        for name, namespaces in _IMPLICIT_WITH_PROPERTY.items():
            if _is_on(self.properties.get(name)):
                yield from namespaces


def _tag(element: Element) -> str:
    """Older files put every element in an XML namespace."""
    return element.tag.rpartition("}")[2].lower()


def _metadata(item: Element, name: str) -> str:
    """It may be an attribute or a child."""
    attributes = (value for key, value in item.attrib.items() if key.lower() == name)
    children = (child.text or "" for child in item if _tag(child) == name)
    return (next(attributes, "") or next(children, "")).strip()


def _is_on(value: str | None) -> bool:
    return value is not None and value.lower() in ("true", "enable")
