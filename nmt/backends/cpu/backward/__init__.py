"""Forward and backward passes written by hand for a CPU, each with a plain twin in `nmt.model`."""
