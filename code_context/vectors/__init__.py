"""Every project's vectors: what is embedded and when, where it is kept, and how it is searched."""
