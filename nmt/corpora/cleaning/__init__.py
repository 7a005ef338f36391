"""Finding what is wrong with a parallel corpus. It knows no language, and learns from the corpus itself.

shifts, swaps, copies        quick enough for `checks`, which warns before training
stray_scripts, mismatches    only for `cleaner`, which drops pairs
"""
