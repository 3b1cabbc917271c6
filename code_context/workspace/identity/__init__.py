"""Recognise a repository or a plain folder again, wherever it is now, without writing into it."""
