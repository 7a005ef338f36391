"""Programs that run in a process of their own, most of them in a peer's environment."""
