"""What one file declares and uses, in the form that is stored."""
