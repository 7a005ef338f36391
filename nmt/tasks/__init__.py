"""Captions and classes: all that only they need, from features to figures."""
