"""Code Context MCP. It has no public Python API: use its tools, routes and commands."""

__version__ = "0.2.0"

# Here, so that a child process can drop the settings without loading them.
SETTINGS_PREFIX = "CODE_CONTEXT_"
