"""Work out a rename from the index alone. `workspace/renames.py` fits it to the files on disk, and writes it."""
