"""Scores of a model on a test set, and comparisons of several, as plain results."""
