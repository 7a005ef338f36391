"""A trained network frozen into arrays, which runs on a CPU without torch."""
