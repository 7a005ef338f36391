"""Reading the files that people have: corpora, tables, glossaries and reference links."""
