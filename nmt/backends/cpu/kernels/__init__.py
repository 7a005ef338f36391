"""Compiled loops over arrays, which know no model.

    compiler, numba_passes       Numba, its cache, and how it is made to compile sooner
    vectors, tiles               a SIMD vector type, and the innermost loop of a matrix product
    products, int8               matrix products in float32, bfloat16 and int8
    activations                  exp, log, tanh and layer normalisation
    gates, attend                one step of each part, forward and backward
    lexical, phrases, softmax    the same for the output
    hints                        a binary search that remembers
    recurrence                   whole sequences without padding

No row's result depends on the other rows, so a translation does not depend on its batch.
"""
