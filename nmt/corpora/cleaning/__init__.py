"""Finding what is wrong with a parallel corpus. It knows no language, and learns from the corpus itself.

shifts, swaps, stray_text   quick enough for `checks`, which warns before training
mismatches                  only for `cleaner`, which drops pairs
"""
