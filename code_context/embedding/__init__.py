"""Turn text into vectors. Knows nothing of projects, SQLite or MCP.

`embedder.create_embedder` is the way in. The daemon never imports torch, transformers or OpenVINO:
only `worker` and `prepare` do, each in a process of its own.
"""
