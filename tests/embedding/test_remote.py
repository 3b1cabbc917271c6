"""The openai embedder against a mock server on loopback that misbehaves as told."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from code_context.embedding import remote
from code_context.embedding.backend import EmbeddingFailed, Passage
from code_context.errors import InvalidArgument

KEY = "sk-do-not-show"


def vector_for(text):
    return [1.0, float(len(text)), 0.0]


def embeddings(texts):
    return 200, {"data": [{"index": index, "embedding": vector_for(text)} for index, text in enumerate(texts)]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        answer = self.server.script.pop(0) if self.server.script else self.server.usual
        status, reply, *headers = answer(body["input"])
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(remote, "PASSAGE_RETRY_SECONDS", (0.01, 0.01, 0.01))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.requests, mock.script, mock.usual = [], [], embeddings
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def connect(server, new_embedder):
    usual = {"embedder": "openai", "embedding_url": server.url, "embedding_key": KEY, "model": "plain"}
    return lambda **chosen: new_embedder(**{**usual, **chosen})


def passages(count):
    return [Passage("t", "x" * length) for length in range(count)]


def lengths_seen(vectors):
    return np.round(vectors[:, 1] / vectors[:, 0]).tolist()


def test_batches_keep_their_order_even_when_the_server_does_not(server, connect):
    server.usual = lambda texts: (200, {"data": embeddings(texts)[1]["data"][::-1]})
    assert lengths_seen(connect().embed_passages(passages(70), 56)) == list(range(2, 72))
    assert [len(body["input"]) for *_, body in server.requests] == [32, 32, 6]
    assert {request[:2] for request in server.requests} == {("/v1/embeddings", f"Bearer {KEY}")}


@pytest.mark.parametrize("ending", ["/", "/embeddings", " "])
def test_the_url_may_be_given_in_other_forms(server, connect, ending):
    embedder = connect(embedding_url=server.url + ending)
    embedder.embed_query("q").result()
    assert server.requests[0][0] == "/v1/embeddings"
    assert embedder.space == connect().space


def test_embeddinggemma_gets_its_prompts_and_only_whole_characters(server, connect):
    embedder = connect(model="embeddinggemma:latest")
    embedder.embed_query("find it \ud83d").result()
    embedder.embed_passages([Passage("a.py", "def f")], 56)
    assert [body["input"] for *_, body in server.requests] == [
        ["task: code retrieval | query: find it ?"],
        ["title: a.py | text: def f"],
    ]


def test_429_and_5xx_are_retried(server, connect):
    server.script = [lambda _: (429, {}, ("Retry-After", "0")), lambda _: (503, b"busy")]
    assert lengths_seen(connect().embed_passages(passages(2), 56)) == [2, 3]
    assert len(server.requests) == 3


def test_a_query_does_not_sit_out_a_long_retry_after(server, connect):
    server.script = [lambda _: (429, b"slow down", ("Retry-After", "30"))]
    with pytest.raises(EmbeddingFailed, match="429: slow down"):
        connect().embed_query("q").result()
    assert len(server.requests) == 1


def test_what_the_server_finds_too_long_is_halved(server, connect):
    server.usual = lambda texts: (500, b"input is too large") if max(map(len, texts)) > 300 else embeddings(texts)
    assert lengths_seen(connect().embed_passages([Passage("t", "x" * 998), Passage("t", "")], 384)) == [250, 2]


@pytest.mark.parametrize(
    ("answer", "cause", "attempts"),
    [
        (lambda _: (500, f"no luck with {KEY}".encode()), r"500: no luck with \*\*\*", 4),
        (lambda _: (401, f"wrong key {KEY[:9]}".encode()), "401. Check CODE_CONTEXT_EMBEDDING_KEY", 1),
        (lambda _: (404, b"no such model"), "no such model.*CODE_CONTEXT_MODEL", 1),
        (lambda _: (200, b"<html>"), "sent no embeddings", 1),
        (lambda texts: embeddings(texts[1:]), "one vector for each of 2", 1),
        (lambda _: (200, {"data": [{"index": 0, "embedding": [1]}] * 2}), "one vector for each of 2", 1),
        (lambda _: (200, {"data": [{"index": n, "embedding": [1] * (n + 1)} for n in (0, 1)]}), "2 dimensions", 1),
        (lambda _: (200, {"data": [{"index": n, "embedding": [0, 0]} for n in (0, 1)]}), "empty vector", 1),
        (lambda _: (200, {"data": [{"index": n, "embedding": [float("nan")]} for n in (0, 1)]}), "no embeddings", 1),
    ],
)
def test_a_fault_is_named_without_the_key(server, connect, caplog, answer, cause, attempts):
    server.usual = answer
    with pytest.raises(EmbeddingFailed, match=cause) as failure:
        connect().embed_passages(passages(2), 56)
    assert len(server.requests) == attempts
    assert KEY[:9] not in str(failure.value) + caplog.text


def test_a_change_of_dimensions_is_noticed(server, connect):
    embedder = connect()
    embedder.embed_passages(passages(1), 56)
    server.usual = lambda _: (200, {"data": [{"index": 0, "embedding": [1, 2]}]})
    with pytest.raises(EmbeddingFailed, match="2 dimensions after ones of 3"):
        embedder.embed_passages(passages(1), 56)


def test_a_silent_server_times_out_and_its_password_stays_hidden(connect, caplog):
    caplog.set_level("INFO")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://user:hunter2@127.0.0.1:{silent.getsockname()[1]}/v1"
        with pytest.raises(EmbeddingFailed, match="did not answer in time") as failure:
            connect(embedding_url=url, embedding_timeout=0.05).embed_passages(passages(1), 56)
    assert "hunter2" not in str(failure.value) + caplog.text


def test_a_key_in_the_url_stays_out_of_the_log(server, connect, caplog):
    caplog.set_level("INFO")
    connect(embedding_url=f"{server.url}?api-key=hunter2").embed_query("q").result()
    assert server.requests[0][0] == "/v1/embeddings?api-key=hunter2"
    assert "hunter2" not in caplog.text


def test_a_malformed_url_is_a_wrong_setting(connect):
    with pytest.raises(InvalidArgument, match="CODE_CONTEXT_EMBEDDING_URL"):
        connect(embedding_url="http://127.0.0.1:port/v1")
