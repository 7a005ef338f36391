"""An app's strings. Each format is a small `KeyedFile`, and `keyed_document.py` updates any of them."""
