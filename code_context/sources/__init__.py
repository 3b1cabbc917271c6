"""Which files belong to a project, their text, and git."""
