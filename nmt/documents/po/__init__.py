"""The catalogues of gettext: PO files, their templates, and compiled MO files."""
