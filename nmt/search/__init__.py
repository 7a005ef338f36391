"""Beam search, and what steers it. They know a model only as a `Stepper`."""
