"""`Hypothesis` has moved to beam.py."""

from nmt.search.beam import Hypothesis as Hypothesis
