"""C#, by Roslyn. It needs `dotnet` from the .NET 10 SDK, such as conda-forge's dotnet-sdk, and restores no package.

So names that depend on a package, as those in a mock's lambda do, stay unbound.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from scripts.benchmarks.harness import run, scratch
from scripts.labels.answers import Answers, Project

PROJECTS = (
    Project("serilog/serilog", "60935b4d7abad71cf6157b45a10f5c3c65ead527", held_out=False),
    Project("git-ecosystem/git-credential-manager", "2fe99b867b710265e3273b48da7513d91e6ef8eb", held_out=True),
)
_FRAMEWORK = "net10.0"
# A build defines these, but an evaluation does not.
_FRAMEWORK_SYMBOLS = ("NET", "NETCOREAPP", "NET10_0", *(f"NET{major}_0_OR_GREATER" for major in range(5, 11)))


def answers(project: Project, root: Path) -> Answers:
    dotnet = shutil.which("dotnet") or sys.exit("C# needs `dotnet` on the PATH. conda-forge's dotnet-sdk has it.")
    home = Path(dotnet).resolve().parent
    roslyn = max(home.glob("sdk/10.*/Roslyn/bincore"))
    framework = sorted(home.glob(f"packs/Microsoft.*.App.Ref/*/ref/{_FRAMEWORK}/*.dll"))
    libraries = [roslyn / "Microsoft.CodeAnalysis.dll", roslyn / "Microsoft.CodeAnalysis.CSharp.dll"]
    # A project without source only makes a package, with an SDK that would have to be downloaded.
    projects = [file for file in sorted(root.rglob("*.csproj")) if any(file.parent.rglob("*.cs"))]
    request = {
        "Root": str(root),
        "Framework": [str(it) for it in framework],
        "Projects": [_evaluated(file) for file in projects],
    }
    with scratch() as folder:
        program, source = folder / "bindings.dll", Path(__file__).with_name("roslyn") / "Bindings.cs"
        references = (f"-reference:{it}" for it in (*framework, *libraries))
        run(dotnet, roslyn / "csc.dll", "-nologo", f"-out:{program}", *references, source)
        for library in libraries:
            shutil.copy(library, folder)
        shutil.copy(roslyn / "csc.runtimeconfig.json", folder / "bindings.runtimeconfig.json")
        return Answers.from_json(run(dotnet, program, input=json.dumps(request).encode()))


def _evaluated(file: Path) -> dict[str, object]:
    """What MSBuild would hand to the compiler. Evaluating a project runs none of its targets."""
    asked = ("-getItem:Compile,Using,ProjectReference", "-getProperty:DefineConstants")
    offline = {**os.environ, "MSBUILDDISABLENUGETSDKRESOLVER": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}
    found = json.loads(run("dotnet", "msbuild", file, f"-property:TargetFramework={_FRAMEWORK}", *asked, env=offline))
    items = found["Items"]
    return {
        "Path": str(file),
        "Files": [it["FullPath"] for it in items["Compile"]],
        "Usings": [_directive(it) for it in items["Using"]],
        "References": [it["FullPath"] for it in items["ProjectReference"]],
        "Symbols": [*filter(None, found["Properties"]["DefineConstants"].split(";")), *_FRAMEWORK_SYMBOLS],
    }


def _directive(using: dict[str, str]) -> str:
    if alias := using.get("Alias"):
        return f"global using {alias} = {using['Identity']};"
    is_static = using.get("Static", "").lower() == "true"
    return f"global using {'static ' if is_static else ''}{using['Identity']};"
