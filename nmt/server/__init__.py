"""Models behind LibreTranslate's HTTP interface, and the live page. `routes.py` is the place to start."""
