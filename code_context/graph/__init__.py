"""Bind uses to definitions, and walk the result. Links are derived from per-file facts, never stored."""
