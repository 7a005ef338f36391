"""Translating text. `pipeline.py` has the whole way of a text, from a line to its translation."""
