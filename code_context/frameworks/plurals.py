"""English plurals, as far as frameworks need them to name a resource's parameter, controller and routes."""

import re

_SINGULARS = {"media": "medium", "people": "person", "children": "child", "news": "news", "series": "series"}
_PLURALS = {one: many for many, one in _SINGULARS.items()}


def singular(name: str) -> str:
    start, joint, word = name.rpartition("_")
    regular = re.sub(r"(?<=ss|ch|sh)es$|(?<=[^aou]us|ias)es$|(?<=x)es$|(?<!s)s$", "", re.sub("ies$", "y", word))
    return start + joint + _SINGULARS.get(word, regular)


def plural(name: str) -> str:
    """A name that is one already stays as it is."""
    start, joint, word = name.rpartition("_")
    if word in _PLURALS or word in _SINGULARS:
        return start + joint + _PLURALS.get(word, word)
    if word.endswith(("ss", "us", "ch", "sh", "x")):
        return f"{name}es"
    return re.sub("(?<![aeiou])y$", "ie", name).removesuffix("s") + "s"
