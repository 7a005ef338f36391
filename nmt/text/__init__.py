"""What stands between a line of a document and the sentences that a model can read.

    segments.py    cuts a line into sentences, with stand-ins for protected text and without tags
    slots.py       finds by attention which words of a translation a term or protected text replaces
    marks.py       finds by the word links where tags go back
    assembly.py    writes the line

docs/documents.md has the rules.
"""
