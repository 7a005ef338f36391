"""Files to translate: each format finds its passages, and splices their translations into the original.

    known_formats.py   the names and endings of the formats, and the module that reads each
    document.py        what a format is given, and what it offers
    passage.py         text with inline codes, on its way to a translator and back
    message.py         a passage that a program fills in: a catalogue's entry or a JSON value
    catalogues.py      merging a source into a catalogue, and the notes by which nmt knows its own entries
    heading_links.py   the anchors that a site's headings keep, so that links still find them
    keyed_document.py  bringing an app's strings up to date, in any format that is a keyed_file.py
    record.py          the file that says which of those nmt wrote
    plurals.py         a language's plural forms, and the number that each is translated with
    overwriting.py     whether an output may replace the file that is there

docs/files.md and docs/apps.md have the rules.
"""
