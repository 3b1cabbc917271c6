"""Secrets for tests, made up as they run, so that none is ever committed."""

import base64
import random
import string

LETTERS_AND_DIGITS = string.ascii_letters + string.digits


class MadeUp:
    def __init__(self, seed=0):
        self._random = random.Random(seed)

    def of(self, length=24, characters=LETTERS_AND_DIGITS):
        return "".join(self._random.choices(characters, k=length))

    def github_token(self):
        return "ghp_" + self.of(36)

    def key_lines(self, size=300):
        """Full lines and a short last one, as in a PEM file."""
        return base64.encodebytes(self._random.randbytes(size)).decode().split()


def pem(lines, label="RSA PRIVATE KEY"):
    return [f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"]
