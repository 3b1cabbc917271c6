"""One pass over a syntax tree that yields a file's facts. `base` is shared; the others hold one language each."""
