"""The templates that back ends render, and the tags, filters and functions that they give to them.

A name that leads to no template is dropped when it is bound, so these patterns can afford to be generous.
"""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from code_context.binding.interface import Customs
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import Expr
from code_context.frameworks.naming import Naming
from code_context.languages.templates import TEMPLATE_ENDING
from code_context.parsing.additions import Addition
from code_context.parsing.outline import Definition
from code_context.parsing.walker import Walker, parts

_QUOTED_ENDING = re.compile(TEMPLATE_ENDING + rb"""(?=["'])""")
_QUOTED_START = re.compile(rb"""["']([\w@./-]+)\Z""")
_LONGEST_NAME = 200

_PYTHON_REGISTERS = frozenset(
    b"""filter tag simple_tag inclusion_tag simple_block_tag template_filter template_global template_test
    app_template_filter app_template_global app_template_test""".split()
)
_PYTHON_GIVEN_NAME = re.compile(rb"""\bname\s*=\s*["'](\w+)["']|\(\s*["'](\w+)["']""")
_PYTHON_HANDED_OVER = re.compile(
    rb"""\b(?:(?:filters|globals|tests)\[["'](?P<key>\w+)["']\]\s*=\s*
            | register\.(?:filter|tag|simple_tag)\((?:["'](?P<given>\w+)["'],\s*)?
            | add_(?:app_)?template_(?:filter|global)\()
         (?P<function>\w+)(?:,\s*(?:name=)?["'](?P<last>\w+)["'])?\s*(?:[),]|$)""",
    re.VERBOSE | re.MULTILINE,
)
_TWIG_CALLABLE = re.compile(
    rb"""new\s+[\w\\]*Twig(?:Filter|Function|Test)\(\s*["'](\w+)["']\s*,\s*(?:\[[^\],]+,\s*["']|\$this->)(\w+)"""
)
_TWIG_ATTRIBUTE = re.compile(rb"""AsTwig(?:Filter|Function|Test)\(\s*(?:name:\s*)?["'](\w+)["']""")

_LARAVEL_VIEW = re.compile(
    rb"""(?:Route::view\([^,()]+,|\b(?:view|markdown|View::make|assertViewIs)\(|\b(?:view|markdown):)
         \s*["']([\w.:/-]+)["']""",
    re.VERBOSE,
)
_SPRING_VIEW = re.compile(
    rb"""(?:\breturn\s|\b(?:ModelAndView|setViewName|process)\(|(?:VIEW|View|TEMPLATE)\w{0,60}\s*=)
         \s*"/?([\w/-]+)(?:\s*::[^"\n]*)?\"""",
    re.VERBOSE,
)
_SPRING_SIGNS = frozenset(b"Controller ControllerAdvice ModelAndView setViewName TemplateEngine".split())
_ASPNET_VIEW = re.compile(rb"""\b(?:Partial)?View\(\s*(?:"([\w~./-]+)"|nameof\((\w+)\))?""")
_EXPRESS_RENDER = re.compile(rb"""\.render\(\s*["']([\w./-]+)["']""")


class _Views(Customs):
    """They need none: an import and a listing say it all."""

    name, family = "views", ""


def matches_in_code(walker: Walker, root: Node, pattern: re.Pattern[bytes]) -> Iterator[tuple[re.Match[bytes], int]]:
    """Each match outside a comment, with the line on which it ends."""
    line, counted_to = 1, 0
    for match in pattern.finditer(walker.source):
        line, counted_to = line + walker.source.count(b"\n", counted_to, match.end()), match.end()
        node = root.descendant_for_byte_range(*match.span())
        if node and "comment" not in node.type:
            yield match, line


def _link_file_names(walker: Walker, root: Node) -> None:
    """Any string that ends as a template's name does. They reach `render` through all kinds of wrappers."""
    for ending, line in matches_in_code(walker, root, _QUOTED_ENDING):
        before = walker.source[max(0, ending.start() - _LONGEST_NAME) : ending.start()]
        if start := _QUOTED_START.search(before):
            name = walker.spelling(start[1] + ending[0])
            walker.note_template(line, name, name)


def _offer(walker: Walker, name: bytes, own_name: str, value: Expr) -> None:
    """Let templates call something by a name."""
    offered = walker.spelling(name)
    walker.register("helper", offered, walker.add(Declaration(offered, "import", FILE, ("local",), value)))
    walker.alias(own_name, offered)


def _python(walker: Walker, root: Node) -> None:
    _link_file_names(walker, root)
    if b"Library" not in walker.uses and not any(sign in walker.source for sign in (b"template_", b"inja")):
        return
    for definition in walker.definitions:
        if any(each.rpartition(".")[2].encode() in _PYTHON_REGISTERS for each in definition.decorators):
            _offer_decorated(walker, definition)
    for match, _ in matches_in_code(walker, root, _PYTHON_HANDED_OVER):
        function = match["function"]
        name = match["key"] or match["given"] or match["last"] or function
        _offer(walker, name, walker.spelling(function), walker.lookup(function))


def _offer_decorated(walker: Walker, function: Definition) -> None:
    for text in (walker.text(each) for each in parts(function.node.parent) if each.type == "decorator"):
        if text.partition(b"(")[0].rpartition(b".")[2].strip() in _PYTHON_REGISTERS:
            given = _PYTHON_GIVEN_NAME.search(text)
            name = (given[1] or given[2]) if given else function.name.encode()
            _offer(walker, name, function.name, walker.declared(function.position))


def _php(walker: Walker, root: Node) -> None:
    if b".twig" in walker.source:
        _link_file_names(walker, root)
    for match, line in matches_in_code(walker, root, _LARAVEL_VIEW) if b"iew" in walker.source else ():
        written = walker.spelling(match[1])
        name = written.rpartition("::")[2].replace(".", "/")
        walker.note_template(line, written, f"views/{name}.blade.php", f"views/{name}.php")
    if b"Twig" not in walker.source:
        return
    methods = {each.name: each for each in walker.definitions if each.kind == "method"}
    for match, _ in matches_in_code(walker, root, _TWIG_CALLABLE):
        if method := methods.get(walker.spelling(match[2])):
            _offer(walker, match[1], method.name, walker.declared(method.position))
    for method in methods.values():
        for name in _TWIG_ATTRIBUTE.findall(walker.source, method.node.start_byte, method.name_node.start_byte):
            _offer(walker, name, method.name, walker.declared(method.position))


def _spring(walker: Walker, root: Node) -> None:
    for match, line in () if _SPRING_SIGNS.isdisjoint(walker.uses) else matches_in_code(walker, root, _SPRING_VIEW):
        name = walker.spelling(match[1])
        walker.note_template(line, name, f"templates/{name}.*", f"views/{name}.jsp")


def _aspnet(walker: Walker, root: Node) -> None:
    """Without a name, an action renders the view that is called as it is."""
    calls = (*walker.uses.get(b"View", ()), *walker.uses.get(b"PartialView", ()))
    owners = {use.line: walker.declarations[use.owner] for use in calls if use.owner != FILE}
    for match, line in matches_in_code(walker, root, _ASPNET_VIEW) if owners else ():
        if (action := owners.get(line)) and action.parent != FILE:
            holder = walker.declarations[action.parent].name
            is_component = action.name in ("Invoke", "InvokeAsync")
            given = walker.spelling(match[1] or match[2] or b"")
            written = given or ("Default" if is_component else action.name.removesuffix("Async"))
            folder = f"Components/{holder.removesuffix('ViewComponent')}" if is_component else f"Views/{holder}"
            name = f"{written.lstrip('~/').removesuffix('.cshtml')}.cshtml"
            names = [name] if "/" in name else [f"{folder.removesuffix('Controller')}/{name}", f"Shared/{name}"]
            walker.note_template(line, written, *names)


def _express(walker: Walker, root: Node) -> None:
    for match, line in matches_in_code(walker, root, _EXPRESS_RENDER) if b"render" in walker.uses else ():
        name = walker.spelling(match[1])
        walker.note_template(line, name, name, f"views/{name}.*")


def _naming(annotate: Callable[[Walker, Node], None], *languages: str) -> Naming:
    return Naming(languages=languages, version=1, addition=Addition(annotate=annotate), customs=_Views())


VIEW_NAMES = (
    _naming(_python, "python"),
    _naming(_php, "php", "blade"),
    _naming(_spring, "java", "kotlin"),
    _naming(_aspnet, "csharp"),
    _naming(_express, "javascript", "typescript"),
)
