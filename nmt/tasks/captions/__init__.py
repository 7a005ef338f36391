"""Describing photos: the public class, the frozen CNN, and tables of captioned images."""
