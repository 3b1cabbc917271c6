"""Retrieve, score and diversify; match text; pack context."""
