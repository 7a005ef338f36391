"""Process-wide tuning, which a command may do and a library may not."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quick_start() -> Iterator[None]:
    """Wrap the imports and the loading of a model. They make many objects and almost no garbage."""
    gc.disable()
    try:
        from nmt.base.hardware import keep_freed_memory

        keep_freed_memory()
        # A thread that returns from a kernel would otherwise wait up to 5 ms for the interpreter.
        sys.setswitchinterval(1e-4)
        yield
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # a chunk's results are many objects, which live until they are written
        gc.enable()
