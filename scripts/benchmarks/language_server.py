"""A client of the Language Server Protocol, just enough to ask a compiler what names mean."""

import contextlib
import json
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


@contextlib.contextmanager
def language_server(
    command: Sequence[str | Path], root: Path, settings: Mapping[str, object], **initialize: object
) -> Iterator["LanguageServer"]:
    """`settings` answers the server's questions by section, and `initialize` overrides that request's parameters."""
    folders = [{"uri": root.as_uri(), "name": root.name}]
    usual = {"workspaceFolders": folders, "capabilities": {"workspace": {"configuration": True}}}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            server = LanguageServer(process, settings)
            server.ask("initialize", **(usual | initialize))
            server.tell("initialized")
            yield server
        finally:
            process.kill()


class LanguageServer:
    def __init__(self, process: subprocess.Popen[bytes], settings: Mapping[str, object]) -> None:
        assert process.stdin and process.stdout
        self._to, self._from, self._count = process.stdin, process.stdout, 0
        self._settings = settings

    @contextlib.contextmanager
    def opened(self, file: Path, language: str) -> Iterator[dict[str, str]]:
        """Gives the `textDocument` of requests about the file."""
        document = {"uri": file.as_uri()}
        content = {"languageId": language, "version": 1, "text": file.read_text(encoding="utf-8")}
        self.tell("textDocument/didOpen", textDocument=document | content)
        yield document
        self.tell("textDocument/didClose", textDocument=document)

    def tell(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def ask(self, method: str, **params: object) -> Any:
        self._count += 1
        self._send(id=self._count, method=method, params=params)
        while "method" in (message := self.receive()):
            pass
        return message.get("result")

    def receive(self) -> dict[str, Any]:
        """The server's next message. If that is a request, it has been answered."""
        headers = {}
        while line := self._from.readline().strip():
            name, _, value = line.partition(b":")
            headers[name.lower()] = value
        if not headers:
            raise SystemExit("The language server stopped.")
        message: dict[str, Any] = json.loads(self._from.read(int(headers[b"content-length"])))
        if "method" in message and "id" in message:
            items = (message.get("params") or {}).get("items", ())
            self._send(id=message["id"], result=[self._settings.get(it.get("section")) for it in items])
        return message

    def _send(self, **message: object) -> None:
        data = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._to.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
        self._to.flush()
