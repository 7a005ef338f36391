"""Files to translate: each format finds its passages, and splices their translations into the original.

    known_formats.py   the names and endings of the formats, and the module that reads each
    document.py        what a format is given, and what it offers
    passage.py         text with inline codes, on its way to a translator and back
    message.py         a passage that a program fills in: a catalogue's entry or a JSON value
    merging.py         a source's entries, brought into a catalogue that people have worked on
    notes.py           what a catalogue says of a translation that nmt wrote

docs/files.md has the rules.
"""
