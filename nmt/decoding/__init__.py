"""Running a stored model: which path it takes, in which batches, and on which threads."""
