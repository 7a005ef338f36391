"""The model folder: writing it, reading it, and checking it."""
