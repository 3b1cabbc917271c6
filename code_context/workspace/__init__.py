"""What users keep beside the code: notes, checkpoints and trusted commands."""
