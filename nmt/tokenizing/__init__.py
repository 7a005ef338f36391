"""Text to numbered pieces, and back."""
