"""The habits of Scala projects and their tools."""

import re
from dataclasses import replace

from code_context.languages.build_files import BuildFile, dependencies_matching
from code_context.languages.conventions import NOTHING, Conventions, SourceRoot, StackFrame, first_match
from code_context.languages.java.conventions import CONVENTIONS as _JAVA

_FRAME = re.compile(r"\bat (?:\S*/)?(?P<function>[\w$.<>]+)\((?P<path>[\w$-]+\.(?:scala|sc)):(?P<line>[0-9]{1,9})\)")
# What the compiler adds to a method's name: `$anonfun$total$1`, `total$$anonfun$1`, `shop$Cart$$total`, `loop$2`.
_WRITTEN_NAME = re.compile(r"(?:\$anonfun\$|(?:\w+\$)+\$(?!anonfun))?([^$]*)")


def _read_frame(line: str) -> StackFrame | None:
    """A frame names only its file. Folders need not follow the package, but most do."""
    match = _FRAME.search(line)
    if not match:
        return None
    *holders, method = match["function"].split(".")
    written = _WRITTEN_NAME.match(method)
    return StackFrame("/".join([*holders[:-1], match["path"]]), int(match["line"]), written and written[1])


CONVENTIONS = Conventions(
    nicknames=(),
    files=replace(
        _JAVA.files,
        source_roots=(
            *_JAVA.files.source_roots,
            SourceRoot(re.compile(r"/src/main/scala-[\d.+-]+/"), overrules=("example", "test", "vendored")),
        ),
    ),
    imports=replace(
        _JAVA.imports, library_of=first_match(r"(?!(?:javax?|scala)\b)(?:(?:com|org|io|net)\.\w+\.|\w+\.)?[a-z]\w*")
    ),
    code=replace(
        _JAVA.code,
        keywords=("def", "class", "trait", "object", "enum", "val"),
        base_receiver=re.compile(r"\bsuper(?:\[\w+\])?\.$"),
        exports_unmarked="nothing",
        called_by_name=re.compile(
            rf"{_JAVA.code.called_by_name.pattern}|apply|unapply(?:Seq)?|update|map|flatMap|foreach|withFilter|derived"
            r"|(?:apply|select|update)Dynamic(?:Named)?|canEqual|isEmpty|get|\w+_=|[^\w\s]+"
        ),
        accessor=NOTHING,
        plain_decorators=("deprecated", "inline", "noinline", "tailrec", "nowarn", "throws", "volatile", "transient"),
        extension_signature=NOTHING,
    ),
    tests=replace(
        _JAVA.tests,
        paths=re.compile(r"[a-z0-9](?:Tests?|Spec|Suite)\.scala$|\.test\.scala$|/src/it/scala/"),
        classes=re.compile(r"(?:Tests?|Spec|Suite)$"),
        failure_lines=re.compile(r"==> X "),
    ),
    traces=replace(_JAVA.traces, read_frame=_read_frame, anonymous=re.compile(r"anonfun")),
    builds=replace(
        _JAVA.builds,
        files=(
            BuildFile("build.sbt", "sbt", dependencies_matching(r'"[\w.-]+" *%{1,3} *"([a-zA-Z][\w.-]*)" *%')),
            BuildFile("build.mill", "Mill", dependencies_matching(r'(?:ivy|mvn)"[\w.-]+:{1,3}([\w.-]+)')),
            BuildFile("build.sc", "Mill", dependencies_matching(r'ivy"[\w.-]+:{1,3}([\w.-]+)')),
            BuildFile("project.scala", "Scala CLI", dependencies_matching(r'using [\w.]*deps? "?[\w.-]+:+([\w.-]+)')),
        ),
        toolchain_variables=("JAVA_HOME", "SBT_HOME", "SCALA_HOME", "COURSIER_CACHE"),
    ),
)
