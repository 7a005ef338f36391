"""Files to translate: each format finds its passages, and splices their translations into the original.

    known_formats.py   the names and endings of the formats, and the module that reads each
    document.py        what a format is given, and what it offers
    passage.py         text with inline codes, on its way to a translator and back
    message.py         a passage that a program fills in, such as a catalogue's entry
    plurals.py         a language's plural forms, and the number that each is translated with
    catalogues.py      merging a source into a catalogue, and the notes by which nmt knows its own entries
    overwriting.py     whether an output may replace the file that is there

A format of several modules has a folder. docs/files.md and docs/apps.md have the rules.
"""
