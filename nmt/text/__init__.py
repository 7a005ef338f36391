"""What stands between a unit of text and the sentences that a model reads and writes.

    protected.py    finds tags, placeholders, codes, numbers and terms, which are not left to the model
    segments.py     cuts the unit into sentences
    source.py       writes each as the model reads it: in its usual case, with stand-ins and without tags
    tokenizer.py    turns that into pieces, and pieces into text
    slots.py        finds which words of a translation a term or protected text replaces
    marks.py        finds by the word links where tags go back
    assembly.py     writes the translation
    pairs.py        reads a training pair by the same steps

A `Reader` knows what one model can read, from the `Conventions` that its corpus taught.
docs/documents.md has the rules.
"""
