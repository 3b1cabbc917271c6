"""Which files are templates: text that names the application's code, in a syntax that no resolver here reads."""

import re

_SUFFIXES = """astro cshtml eex ejs erb ftl gohtml haml handlebars hbs heex htm html j2 jbuilder jinja jinja2 jsp latte
    liquid mako mustache njk pug razor slim svelte tera tmpl tpl twig vm vue xaml"""
_BY_SUFFIX = re.compile(rf"\.({'|'.join(_SUFFIXES.split())})$", re.IGNORECASE)
# Mail bodies, payloads and scripts are rendered from these folders too, under the suffix of what they become.
_BY_FOLDER = re.compile(r"(^|/)(templates?|views)/", re.IGNORECASE)


def is_template(path: str) -> bool:
    return bool(_BY_SUFFIX.search(path) or _BY_FOLDER.search(path))
