"""XLIFF 1.2 and 2, with the additions of Trados and memoQ."""
