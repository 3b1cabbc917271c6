"""The Starlette app: MCP, the JSON API and the console, with one guard in front of all three."""
