"""Text to trees, outlines, chunks and facts. Knows no language: it is given a `Syntax`."""
