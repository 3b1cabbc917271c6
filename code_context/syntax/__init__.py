"""Text to symbols, chunks, imports and uses. Pure: it reads no file and keeps no state between texts."""
