"""Beam search and its constraints. They know a model only as a `Stepper`."""
