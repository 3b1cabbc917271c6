"""What an agent is told, unasked, after its own edits and greps: facts that it lacks, or nothing."""
