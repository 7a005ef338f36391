"""Every setting, defined once, and the ways to give them."""
