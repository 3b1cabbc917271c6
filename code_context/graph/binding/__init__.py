"""Evaluate the expressions in files' facts, to find what each use is bound to. One resolver serves all languages."""
