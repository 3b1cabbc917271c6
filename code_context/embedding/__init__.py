"""Turn text into vectors. Knows nothing of projects, SQLite or MCP."""
