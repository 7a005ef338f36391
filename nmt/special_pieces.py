"""The pieces that have the same number in every vocabulary."""

PAD = 0
UNKNOWN = 1  # SentencePiece insists on it, but byte fallback leaves it unused
START = 2
END = 3
