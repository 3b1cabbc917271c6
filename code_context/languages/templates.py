"""Which files are templates: text that names the application's code, and that is itself used by its name."""

import re

_SUFFIXES = """cshtml djhtml eex ejs erb ftl ftlh gohtml haml handlebars hbs heex htm html j2 jbuilder jinja jinja2 jsp
    latte liquid mako mustache njk pug razor slim tera tmpl tpl twig vm xaml"""
_BY_SUFFIX = re.compile(rf"\.({'|'.join(_SUFFIXES.split())}|blade\.php)$", re.IGNORECASE)
# Mail bodies, payloads and scripts are rendered from these folders too, under the suffix of what they become.
TEMPLATE_FOLDER = re.compile(r"(?<![^/])(?:[\w-]*templates?|views|jinja2)/", re.IGNORECASE)
# The end of a string that may name a template, and the whole of one.
TEMPLATE_ENDING = rb"\.(?:html?|txt|xml|json|jinja2?|j2|njk|twig|tpl|mjml|md)"
TEMPLATE_NAME = re.compile(rb"[\w@./-]{1,200}" + TEMPLATE_ENDING)


def has_template_suffix(path: str) -> bool:
    return _BY_SUFFIX.search(path) is not None


def is_template(path: str) -> bool:
    return bool(has_template_suffix(path) or TEMPLATE_FOLDER.search(path))
