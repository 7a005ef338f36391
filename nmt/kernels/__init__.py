"""Tuned CPU versions of the network's hot steps. Each is tested against its plain twin in `nmt.model`.

From outside, the search uses `stepper`, and training uses `shards` or `packed_layers`. Under them:

    compiler, vectors, tiles     Numba, a SIMD vector type, and the innermost loop of a matrix product
    panels, products             float32 and bfloat16 matrix products
    linear, frozen_linear        a linear layer for training, and one in int8 for translating
    activations                  exp and tanh
    cells, attention, softmax    one step of each part, forward and backward
    packing, recurrence, ...     whole sequences without padding, as autograd functions

No row's result depends on the other rows, so a translation does not depend on its batch.
"""
