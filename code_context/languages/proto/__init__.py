"""Protocol Buffers. `frameworks/grpc.py` links a service's methods to their servers and clients."""

from dataclasses import replace

from code_context.binding.interface import Evaluator, Rules
from code_context.binding.paths import shared_length
from code_context.binding.sources import Sources
from code_context.binding.units import Unit
from code_context.facts.expressions import Expr
from code_context.languages import plain
from code_context.languages.language import Language
from code_context.languages.proto.scanner import ProtoScanner
from code_context.languages.renaming import Renaming
from code_context.parsing.scanning import Scanning


def _by_file_name(sources: Sources, _earlier: object) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sources.paths:
        if path.endswith(".proto"):
            found.setdefault(path.rpartition("/")[2], []).append(path)
    return found


class ProtoRules(Rules):
    family = "proto"
    publishes = sees_outer_namespaces = implicit_this = True
    merges_types = True  # Services keep copies of a shared file, and one full name is one type on the wire.

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        """The folders that are searched are the build's secret, so the nearest file with such a path is taken."""
        wanted, here = unit.specifier(expression), unit.path.split("/")
        namesakes = r.sources.cached(_by_file_name).get(wanted.rpartition("/")[2], ())
        paths = [path for path in namesakes if f"/{path}".endswith(f"/{wanted}")]
        nearest = max(paths, key=lambda path: shared_length(here, path.split("/")), default=None)
        return [r.sources.paths[nearest].id] if nearest else []


_PLAIN = plain.CONVENTIONS

PROTO = Language(
    name="proto",
    version=2,
    file_names=(".proto",),
    interpreters=(),
    claims=None,
    manifests={},
    installs=None,
    syntax=Scanning(ProtoScanner),
    rules=ProtoRules,
    renaming=Renaming(),
    packaging=None,
    conventions=replace(
        _PLAIN,
        nicknames=("protobuf",),
        files=replace(_PLAIN.files, declaration_suffixes=(".proto",)),
        code=replace(_PLAIN.code, keywords=("rpc",)),
        builds=replace(_PLAIN.builds, files=()),
    ),
)
