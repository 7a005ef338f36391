"""Where work is kept that can be done again: tokenised corpora and compiled kernels."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("NMT_CACHE") or user_cache_path("nmt"))
