"""Templates with a language of their own. It is small enough for a lexer, and what it names belongs to a back end."""

from collections.abc import Callable
from dataclasses import replace

from code_context.binding.interface import Rules
from code_context.languages import plain
from code_context.languages.java.rules import JavaRules
from code_context.languages.language import Language
from code_context.languages.renaming import Renaming
from code_context.languages.templating.jinja import JinjaScanner, TwigScanner, is_jinja
from code_context.languages.templating.rules import JinjaRules, TwigRules
from code_context.languages.templating.thymeleaf import ThymeleafScanner, is_thymeleaf
from code_context.parsing.scanning import Scanner, Scanning


def _template(
    name: str,
    scanner: type[Scanner],
    rules: type[Rules],
    *,
    suffixes: tuple[str, ...] = (),
    claims: Callable[[str, str], bool] | None = None,
    nicknames: tuple[str, ...] = (),
) -> Language[Scanning]:
    builds = replace(plain.CONVENTIONS.builds, files=())
    return Language(
        name=name,
        version=2,
        file_names=suffixes,
        interpreters=(),
        claims=claims,
        manifests={},
        installs=None,
        syntax=Scanning(scanner),
        rules=rules,
        renaming=Renaming(),
        packaging=None,
        conventions=replace(plain.CONVENTIONS, nicknames=nicknames, builds=builds),
    )


# Django's templates and Jinja's differ too little to be told apart.
JINJA = _template(
    "jinja",
    JinjaScanner,
    JinjaRules,
    suffixes=(".jinja", ".jinja2", ".j2", ".djhtml", ".njk"),
    claims=is_jinja,
    nicknames=("jinja2", "django", "nunjucks"),
)
TWIG = _template("twig", TwigScanner, TwigRules, suffixes=(".twig",))
THYMELEAF = _template("thymeleaf", ThymeleafScanner, JavaRules, claims=is_thymeleaf)
