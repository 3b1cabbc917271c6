"""A model that follows a script, behind Anthropic's Messages API and OpenAI's Responses API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockModel(ThreadingHTTPServer):
    """Each request that offers tools is answered with the next of `calls`, a name and its input, then with "Done"."""

    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.requests = list(calls), []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_call(self, request):
        if not request.get("tools"):
            return None
        self.requests.append(request)
        return self.calls.pop(0) if self.calls else None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = {"/v1/messages": _message, "/v1/responses": _response}.get(self.path.partition("?")[0])
        if not answer:
            self.send_error(404)
            return
        events = answer(self.server.next_call(request), f"call_{len(self.server.requests)}")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events).encode())

    def log_message(self, *_):
        pass


def _message(call, call_id):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done"}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _response(call, call_id):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done"}]}
    if call and isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": call[0], "input": call[1]}
    elif call:
        namespace, _, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(call[1])}
        item |= {"namespace": namespace} if namespace else {}
    return [
        {"type": "response.created", "response": {"id": f"resp_{call_id}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{call_id}"}},
    ]
