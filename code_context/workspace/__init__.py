"""What users keep beside the code: notes, checkpoints and trusted commands; and the renames that write to it."""
