"""One package for each language. The rest of the program sees only its `Language` record."""
