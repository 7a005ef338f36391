"""The translation memory: what people have translated is reused, or guides the search."""
