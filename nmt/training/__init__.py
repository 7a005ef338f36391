"""Training runs. This is the only package that imports Lightning."""
