"""Labelling texts and clips: the public class, speech features, and tables of examples."""
