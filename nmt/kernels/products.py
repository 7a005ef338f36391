"""Matrix products in float32, or with inputs rounded to bfloat16. Twin: `torch.addmm`.

torch's float32 products are slow on a few rows and on AMD processors. Its bfloat16 products
compile and keep code for every new shape, of which sentences without padding make thousands.
"""

import numpy as np
import torch

from nmt.kernels.compiler import Floats, kernel, processor_has
from nmt.kernels.panels import Panels, is_transposed, pair_columns, panels_of
from nmt.kernels.tiles import FLOAT_ROWS, HAS_AVX2, PANEL, tile_product
from nmt.kernels.vectors import LANES, load, store

# Rows that go through every panel together, so that they and their results stay in the cache.
BLOCK_ROWS = 120
IS_AMD = HAS_AVX2 and processor_has("sse4a")
BLAS_THREADS = 3  # with this many threads to spare, torch's large float32 products win on AMD too


def multiply(left: Floats, right: Floats, bfloat16: bool, outputs: Floats | None = None) -> Floats:
    """left @ right, added to `outputs` if there are any. Either factor may be a transposed view."""
    if outputs is None:
        outputs = np.zeros((len(left), right.shape[1]), np.float32)
    if not bfloat16 and (not IS_AMD or torch.get_num_threads() >= BLAS_THREADS):
        torch.from_numpy(outputs).addmm_(torch.from_numpy(left), torch.from_numpy(right))
    elif is_transposed(left):
        blocks = panels_of(left.T, bfloat16).words.view(np.float32)
        _add_blocks(blocks, panels_of(right, bfloat16).words, outputs)
    else:
        add_product(np.ascontiguousarray(left), panels_of(right, bfloat16, len(left)), outputs)
    return outputs


@kernel
def add_product(inputs: Floats, matrix: Panels, outputs: Floats) -> None:
    """outputs += inputs @ matrix. Columns of either that the matrix does not reach are left alone."""
    if matrix.room.shape[1]:
        pair_columns(inputs, matrix.depth, matrix.room)
        inputs = matrix.room
    _add_tiles(inputs, matrix.words, outputs)


@kernel
def _add_blocks(blocks: Floats, words: np.ndarray, outputs: Floats) -> None:
    for index in range(len(blocks)):
        _add_tiles(blocks[index].T, words, outputs[index * PANEL : (index + 1) * PANEL])


@kernel
def _add_tiles(inputs: Floats, words: np.ndarray, outputs: Floats) -> None:
    for block in range(0, len(outputs), BLOCK_ROWS):
        for panel in range(len(words)):
            for first in range(block, min(block + BLOCK_ROWS, len(outputs)), FLOAT_ROWS):
                tile = inputs[first : min(first + FLOAT_ROWS, len(outputs))]
                sums = tile_product(tile, words[panel])
                for row in range(len(tile)):
                    for lane in range(0, PANEL, LANES):
                        output, column = outputs[first + row], panel * PANEL + lane
                        store(output, column, load(output, column) + load(sums[row], lane))
