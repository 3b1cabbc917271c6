"""What a file's path says about the values in it."""

import re
from dataclasses import dataclass

# In these a value needs no quotes. So it is in a file without a suffix, such as `kubeconfig` or `Dockerfile`.
_PLAIN_CONFIG = r"ya?ml|ini|cfg|cnf|conf|config|properties|env|envrc|service|sh|bash|zsh|bat|cmd|mk|dockerfile|http"
_QUOTED_CONFIG = r"json[c5]?|toml|xml|plist|pubxml|tf|hcl|gradle|nix"
_COPIES = r"(\.(j2|erb|tpl|tmpl|template|example|sample|dist|local|bak|old|orig|save))*~?"
_IS_PLAIN_CONFIG = re.compile(rf"(\.({_PLAIN_CONFIG})|/\.?[^./]+|/(\.env|dockerfile)[.-][\w-]+){_COPIES}$")
_IS_QUOTED_CONFIG = re.compile(rf"\.({_QUOTED_CONFIG}){_COPIES}$")
_IS_SETTINGS_CODE = re.compile(r"/(\w*[._-])?(settings|config|conf|secrets|credentials)(\.\w+)*(/[^/]+)?$")
_IS_PROSE = re.compile(r"\.(md|mdx|markdown|rst|adoc|txt|log)$")
_IS_TEST = re.compile(r"/((\w+[._-])?tests?|__tests__|specs?|testdata|e2e)/|[/._-](test|spec)s?\.\w+$|/test_[^/]*$")
_IS_TRANSLATION = re.compile(
    r"""/(locales?|langs?|languages|i18n|l10n|intl|translations?|values-\w+)/
      | \.(po|pot|xlf|xliff|resx|arb|strings|ftl)$
      | /((validation)?messages|strings|labels)([._-][\w-]+)?\.\w+$
      | [/._](?!db|ci|qa|mq|s3)[a-z]{2}([_-][a-z]{2,4})?\.(json|ya?ml|properties|toml)$""",
    re.VERBOSE,
)
_IS_STORE = re.compile(rf"[/._-](secrets?|credentials)((\.[\w-]+)?\.(json|ya?ml|toml|ini|properties))?{_COPIES}$")


@dataclass(frozen=True, slots=True)
class TextKind:
    # By how many steps a field's name counts for less than in configuration. Code is full of the word `password`,
    # and tests and translations of harmless values for it.
    discount: int
    is_code: bool  # A value without quotes is an expression, unless a string or a comment holds it.


def kind_of(path: str) -> TextKind:
    """Text that is no file's, such as a commit's message, has the path ""."""
    if not path:
        return TextKind(1, is_code=False)
    lowered = f"/{path.lower()}"
    is_plain = bool(_IS_PLAIN_CONFIG.search(lowered))
    is_config = is_plain or bool(_IS_QUOTED_CONFIG.search(lowered))
    is_code = not (is_plain or _IS_PROSE.search(lowered))
    if _IS_TRANSLATION.search(lowered):
        return TextKind(2, is_code)
    discount = 0 if is_config or (is_code and _IS_SETTINGS_CODE.search(lowered)) else 1
    if _IS_TEST.search(lowered):
        discount += 1
    return TextKind(discount, is_code)


def is_store(path: str) -> bool:
    """Whether the file is named for the credentials that it holds, whatever their fields are called."""
    lowered = f"/{path.lower()}"
    return bool(_IS_STORE.search(lowered)) and not _IS_TRANSLATION.search(lowered)
