"""Sentence pairs: reading, cleaning and splitting them, and preparing them for training."""
