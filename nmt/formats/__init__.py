"""Reading the files that people have: corpora, tables, glossaries, reference links and documents."""
