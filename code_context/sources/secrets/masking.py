"""Replace each secret value in a text with a mask of the same length.

Lines and columns stay as they are. The mask is one word, so it is valid wherever the value was: in a string, a comment,
a URL, or unquoted in YAML.
"""

import re
from collections.abc import Iterable, Iterator

from code_context.sources.secrets import addresses, fields, private_keys, stores, tokens
from code_context.sources.secrets.scan import ScannedText, Signs
from code_context.sources.secrets.values import Span, Suspicion, is_secret, looks_random

# Raise it when more is masked: stored text is then purged, and read again.
MASKING_VERSION = 1
# The shortest masks look like names, so they count only as a credential's value.
MASK = re.compile(r"""MASKED_+\b|(?i:pass|pwd|secret|token|key|://).{0,80}[:=>] ?["']?MASK(_|ED)?\b""")

# Most texts show none of the signs, and cost one pass.
_FINDERS_BY_SIGN = {
    private_keys.SIGN: private_keys.private_keys_in,
    tokens.SIGN: tokens.tokens_in,
    addresses.SIGN: addresses.credentials_in_addresses,
    fields.SIGN: fields.fields_in,
    stores.SIGN: stores.kubernetes_secrets_in,
}
_SIGNS = Signs(list(_FINDERS_BY_SIGN))
# Looking for a value again costs a pass over the text.
_MOST_REPEATED_VALUES = 100


def masked(path: str, text: str) -> str:
    """`path` is the file's, in its project; or "" for text that is no file's."""
    return with_masks(text, secret_spans(path, text))


def masked_words(words: list[str]) -> list[str]:
    """A command line, in which one word can name the secret that the next one is."""
    line, start, done = masked("", " ".join(words)), 0, []
    for word in words:
        done.append(line[start : start + len(word)])
        start += len(word) + 1
    return done


def secret_spans(path: str, text: str) -> list[Span]:
    """In order, and apart from each other. None holds a line end."""
    scanned = ScannedText(path, text)
    spans = [span for sign in _SIGNS.found_in(scanned) for span in _FINDERS_BY_SIGN[sign](scanned)]
    spans += stores.stored_credentials_in(path, scanned)
    return _merged([*spans, *_repeats(scanned, spans)])


def with_masks(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        length = end - start
        word = next((word for word in ("MASKED", "MASK") if len(word) <= length), "")
        pieces += [text[done:start], word.ljust(length, "_")]
        done = end
    return "".join([*pieces, text[done:]])


class LineMasker:
    """Masks text that arrives some whole lines at a time. A private key can start in one batch and end in another."""

    def __init__(self) -> None:
        self._open_key: list[str] = []  # Its header, and its latest line.

    def peek(self, line: str) -> str:
        """Mask the line that comes next, though it may yet grow."""
        return self._masked([line])[0]

    def take(self, lines: list[str]) -> list[str]:
        done = self._masked(lines)
        for line in lines:
            if self._open_key or "BEGIN " in line:
                self._follow(line)
        return done

    def _masked(self, lines: list[str]) -> list[str]:
        known = len(self._open_key)
        return masked("", "\n".join(self._open_key + lines)).split("\n")[known : known + len(lines)]

    def _follow(self, line: str) -> None:
        if private_keys.FOOTER.search(line):
            self._open_key = []
        elif header := private_keys.HEADER.search(line):
            self._open_key = [header[0]]
        elif self._open_key:
            self._open_key = [self._open_key[0], line]


def _repeats(scanned: ScannedText, spans: list[Span]) -> Iterator[Span]:
    """A value that is a secret in one place is one in the rest of the text too, unless it could be a word or a name."""
    text = scanned.characters
    for value in list(dict.fromkeys(text[start:end] for start, end in spans))[:_MOST_REPEATED_VALUES]:
        could_be_name = scanned.kind.is_code and value.isidentifier() and not looks_random(value)
        at = text.find(value) if is_secret(value, Suspicion.IF_MIXED) and not could_be_name else -1
        while at >= 0:
            yield at, at + len(value)
            at = text.find(value, at + len(value))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
