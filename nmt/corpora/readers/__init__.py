"""Reading the files that hold pairs: tables, translation memories, data sets and glossaries."""
