"""The NuGet packages that a project provides and requires, and the projects that it refers to by their paths."""

import posixpath
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from code_context.binding.paths import folders_up, joined
from code_context.languages.csharp.msbuild import read_msbuild
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage

_SHARED = ("Directory.Build.props", "Directory.Packages.props")


class NuGetPackaging(Packaging):
    family = "csharp"
    endings = (".csproj", *_SHARED)

    def read(self, path: str, texts: Mapping[str, str]) -> Iterator[ProvidedPackage | RequiredPackage]:
        folder, file_name = posixpath.split(path)
        if not file_name.endswith(".csproj"):
            return
        paths = [path, *(joined(each, name) for each in folders_up(folder) for name in _SHARED)]
        documents = [read_msbuild(texts[it]) for it in paths if it in texts]

        def setting(*names: str) -> str:
            values = (it.findtext(f"{{*}}PropertyGroup/{{*}}{name}") for name in names for it in documents)
            return next((it.strip() for it in values if it and "$(" not in it), "")

        def items(kind: str) -> dict[str, Element]:
            found = (it for each in documents[::-1] for it in each.iterfind(f".//{{*}}ItemGroup/{{*}}{kind}"))
            return {it.get("Include", ""): it for it in found}

        name = setting("PackageId", "AssemblyName") or file_name.removesuffix(".csproj")
        yield ProvidedPackage(name, folder, setting("PackageVersion", "Version", "VersionPrefix"))
        central = items("PackageVersion")
        for package, item in items("PackageReference").items():
            wanted = item.get("Version") or item.findtext("{*}Version") or central.get(package, item).get("Version", "")
            yield RequiredPackage(package, folder, wanted)
        for project in items("ProjectReference"):
            yield RequiredPackage("", folder, path=posixpath.dirname(project.replace("\\", "/")) or ".")
