"""Tell from a query's first line which kinds of file it is after, and whether it wants a flow."""

import re

from code_context.records import Role


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


# "Tests for the parser" asks for tests. "Test runner" and "parse YAML" only mention a kind, and likely mean source.
_ASKS_FOR: dict[Role, re.Pattern[str]] = {
    "test": _pattern(
        r"""^\W*(?:(?:find|show|list|where|which|what|is|are|there|me|the|an?|all|any|existing|add|write|fix|update
                     |failing)\ )+(?:tests?|specs?|testcases?)\b(?!\ (?:client|runner|database|server|suite))
          | \b(?:tests?|specs?)(?:\ cases?)?\ (?:for|of|that|which|cover|check|verif|exercis) | ^tests\b
          | \b(?:unit|integration|e2e|regression)\ tests?\b | (?<!\ in)\ (?:tests|tested|test\ cases?)\W*$
          | ^\W*(?:test_\w|(?-i:[Tt]est[A-Z]|\w+[a-z]Tests?$)) | 测试|テスト|테스트"""
    ),
    "docs": _pattern(
        r"""\b(?:docs|documentation|guide)\ (?:for|on|about|of|say) | \bin\ the\ (?:docs|documentation)\b
          | \b(?:documented|readme|changelog|release\ notes?|tutorial)\b | 文档"""
    ),
    "example": _pattern(r"(?<!for\ )\b(?:examples?|demos?)\ (?:of|for|that|using) | \bexamples?\W*$ | 示例"),
    "config": _pattern(r"\b(?:ci\ (?:jobs?|workflows?|config)|github\ actions)\b"),
    "generated": _pattern(r"\b(?:generated\ (?:code|files?)|minified)\b"),
    "vendored": _pattern(r"\bvendored\b"),
    "translation": _pattern(r"\b(?:translations?\ (?:of|for)|msgid|msgstr|po\ files?)\b"),
}
_MENTIONS: dict[Role, re.Pattern[str]] = {
    "test": _pattern(r"\btest | (?-i:[a-z]Test) | \b(?:specs?|fixtures?|mocks?)\b"),
    "docs": _pattern(r"\b(?:docs?|documentation|guide)\b | ^how\ (?:to|do\ i|can\ i)\b"),
    "example": _pattern(r"(?<!for\ )\b(?:examples?|demos?|samples?|benchmarks?)\b"),
    "config": _pattern(r"\b(?:config|settings?\b|ya?ml|toml|manifest|workflow|dependenc|ci\b)"),
    "vendored": _pattern(r"\b(?:vendor|third.party)\b"),
    "translation": _pattern(r"\b(?:locales?\b|locali[sz]|translations?\b|i18n|l10n)"),
}
# As a doc comment has it: "Returns the total", "check whether it is paid".
_TELLS_WHAT_CODE_DOES = _pattern(
    r"""(?!\W*how\b)(?:.*\b(?:an?|the|whether|if)\b
        | (?:returns?|(?:check|create|get|set|add|remove|convert|generate|parse|find|make|call|run)s?)\ \w+\ \w)"""
)
_ASKS_FOR_FLOW = _pattern(
    r"""\bhow\b(?!\ to|\ do\ i|\ can\ i|\ many) | 流程 | ^(?:follow|trace)\ (?:the|an?|get|post|put|patch|delete)\b
      | \b(?:flows?|life\ ?cycle|call\ (?:order|chain|path)|what\ happens|end.to.end)\b"""
)
_TASK_VERB = _pattern(
    r"""^\s*(?:please\ +)?(?:add|allow|change|debug|explain|extend|fix|implement|improve|investigate|let|make|refactor
        |rename|understand|update)\ +(?=\S)"""
)


def roles_asked_for(title: str) -> frozenset[Role]:
    return frozenset(role for role, pattern in _ASKS_FOR.items() if pattern.search(title))


def roles_mentioned(title: str) -> frozenset[Role]:
    return roles_asked_for(title).union(role for role, pattern in _MENTIONS.items() if pattern.search(title))


def tells_what_code_does(title: str) -> bool:
    return bool(_TELLS_WHAT_CODE_DOES.match(title))


def asks_for_flow(title: str) -> bool:
    return bool(_ASKS_FOR_FLOW.search(title))


def without_task_verb(task: str) -> str:
    """In "make the cookie expire", the verb says what to do, and not what the code does."""
    return _TASK_VERB.sub("", task)
