"""All the frameworks that make names."""

from code_context.binding.interface import Customs
from code_context.frameworks.django_names import DJANGO_NAMES
from code_context.frameworks.eloquent import ELOQUENT_NAMES
from code_context.frameworks.lombok import LOMBOK_NAMES
from code_context.frameworks.mybatis import MYBATIS_NAMES
from code_context.frameworks.rails_names import RAILS_NAMES
from code_context.frameworks.rails_variables import RAILS_VARIABLE_NAMES
from code_context.frameworks.rails_views import RAILS_VIEW_NAMES
from code_context.frameworks.sqlalchemy import SQLALCHEMY_NAMES
from code_context.frameworks.views import VIEW_NAMES
from code_context.languages.catalogue import LANGUAGES
from code_context.parsing.additions import Addition

_NAMINGS = (
    DJANGO_NAMES,
    SQLALCHEMY_NAMES,
    RAILS_NAMES,
    ELOQUENT_NAMES,
    LOMBOK_NAMES,
    MYBATIS_NAMES,
    RAILS_VIEW_NAMES,
    RAILS_VARIABLE_NAMES,
    *VIEW_NAMES,
)

ADDITIONS: dict[str, tuple[Addition, ...]] = {
    language: tuple(each.addition for each in _NAMINGS if language in each.languages) for language in LANGUAGES
}


def customs_of(family: str) -> tuple[Customs, ...]:
    return tuple(each.customs for each in _NAMINGS if each.customs.family == family)


def naming_version(language: str) -> str:
    return "".join(f"+{each.customs.name}{each.version}" for each in _NAMINGS if language in each.languages)
