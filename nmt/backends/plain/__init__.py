"""The plain network at work, on any device that PyTorch has."""
