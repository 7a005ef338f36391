"""What runs a model: `plain/` PyTorch, or compiled kernels on a `cpu/`. Callers know only `Decoding`."""
