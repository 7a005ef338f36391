"""Plain values that any package may hold. They hold text and NumPy arrays, and never a tensor."""
