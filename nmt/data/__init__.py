"""From a corpus to batches: pairs are cached, cut into pieces, and grouped by length."""
