"""Markdown, with the syntax of site builders and the links between a site's pages."""
