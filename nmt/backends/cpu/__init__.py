"""A network on compiled kernels: frozen into arrays to translate without torch, and `backward` to train."""
