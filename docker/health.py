"""The containers' health check. It uses http.client, which ignores the proxy variables that Docker may add."""

import http.client
import os
import sys

connection = http.client.HTTPConnection("127.0.0.1", int(os.environ.get("CODE_CONTEXT_PORT") or 7438), timeout=8)
try:
    connection.request("GET", "/health")
    response = connection.getresponse()
    if response.status != 200:
        sys.exit(response.read().decode())
except OSError as error:
    sys.exit(f"The daemon does not answer: {error}")
