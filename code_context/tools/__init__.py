"""Each tool declared once. MCP, the JSON API and the reference page all come from these declarations."""
