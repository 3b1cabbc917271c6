"""What web frameworks add to their languages."""
