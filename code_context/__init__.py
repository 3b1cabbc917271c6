"""Code Context MCP. It has no public Python API: use its tools, routes and commands."""

__version__ = "0.1.0"
