"""The commands: a client of the JSON API, never a second engine."""
