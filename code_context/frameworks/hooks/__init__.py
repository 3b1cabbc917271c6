"""What each framework calls by its name or its place, so that no code is seen to use it.

Decorated definitions, and the members of a library's subclasses, are in doubt for every framework, and need no entry.
"""
