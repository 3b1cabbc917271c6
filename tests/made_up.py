"""Secrets for tests, made up as they run, so that none is ever committed."""

import base64
import json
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


def files_with(made_up):
    """A project, and the secrets in it."""
    token, password, key = made_up.github_token(), made_up.of(), made_up.key_lines()
    files = {
        "app.py": f'def connect(token="{token}"):\n    """Uses {token}."""\n'
        f'    return dial("db://a:{password}@db"), retry()\n'
        "\ndef retry(): ...\n",
        "shop-1a2b.json": json.dumps({"private_key": "\n".join(pem(key))}),
        "appsettings.Production.json": json.dumps({"Password": password}),
        "notes.md": f"# Token {token}\n",
    }
    return files, [token[4:], password, *key]


def held_in(folder, secrets, *, besides=()):
    """The files that hold any of them, as it is or as the word index would."""
    forms = [secret[:12].lower().encode() for secret in secrets]
    files = [it for it in folder.rglob("*") if it.is_file() and not it.name.startswith(besides)]
    return [it.name for it in files if any(form in it.read_bytes().lower() for form in forms)]
