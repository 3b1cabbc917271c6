"""Put the daemon into the configuration files of MCP clients, and take it out again."""
