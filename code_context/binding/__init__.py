"""Work out which definition a use means. Knows no language: it asks each file's `Rules`."""
