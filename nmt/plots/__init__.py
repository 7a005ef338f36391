"""Figures and HTML pages, drawn from plain results."""
