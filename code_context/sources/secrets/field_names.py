"""What a field's name says about its value."""

import functools
import re

from code_context.sources.secrets.values import Suspicion, words_of

# A name that holds none of these is never looked at.
CUES = "pass|pwd?|secret|token|key|auth|cred|salt|pepper|sig"

# Names are matched as their words in lower case, each after a space.
_VARIANT = r"( (\d+|v|prod|production|dev|development|test|staging|live|local|old|new|value|string|base|data|hex|b))*$"
_NO_CREDENTIAL = re.compile(
    r" (public|pub|publishable|site|primary|foreign|cache|partition|sort|row|unique) keys?$"
    r"| (idempotency|gpg) keys?$"
    r"| (existing|pull|tls) secrets?$| (page|next|continuation|public key) token$"
    r"| (id|ids|name|names|url|uri|path|file|dir|ref|type|header|field|label|endpoint|pattern|regex|format|chars)$"
)
_BY_ENDING = {
    Suspicion.ALWAYS: (
        r"\w*(password|passwd|passphrase|secret)|pwd|pw|(require|store|key|ssh|db|smtp)?pass|masterauth"
        r"|(api|secret|private|access|account|signing|encryption|master|license|client) ?key"
        r"|(api|auth|access|refresh|bearer|bot) ?token"
    ),
    Suspicion.IF_MIXED: r"\w*tokens?|credentials?|creds|auth|authorization|passwords|secrets|api ?keys",
    Suspicion.IF_RANDOM: r"keys?|salt|pepper|sig|(password|passwd|secret|token|api key)( \w+){1,2}",
}
_ENDINGS = {suspicion: re.compile(f" ({ending}){_VARIANT}") for suspicion, ending in _BY_ENDING.items()}
# In a file of credentials these say whose they are, or what the file is.
_DESCRIPTIVE = re.compile(
    r" (user|username|login|email|host|hostname|server|port|database|region|domain|project|kind|version|namespace"
    r"|description|title|provider|scopes?|schema|uris|origins)$"
)


@functools.lru_cache(maxsize=4096)
def suspicion_of(name: str) -> Suspicion:
    words = _spaced(name)
    if _NO_CREDENTIAL.search(words):
        return Suspicion.NONE
    return next((suspicion for suspicion, ending in _ENDINGS.items() if ending.search(words)), Suspicion.NONE)


def is_descriptive(name: str) -> bool:
    words = _spaced(name)
    return bool(_DESCRIPTIVE.search(words) or _NO_CREDENTIAL.search(words))


def _spaced(name: str) -> str:
    return "".join(f" {word.lower()}" for word in words_of(name))
