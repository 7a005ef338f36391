"""Where work is kept that can be done again."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from nmt.base.errors import NmtError

CACHES = {
    "corpora": "the text and pieces of training corpora, and their tokenizers",
    "features": "what frozen networks made of images and clips",
    "kernels": "loops compiled for this processor",
    "memories": "the indexes of translation memories",
}


def cache_folder() -> Path:
    return Path(os.environ.get("NMT_CACHE") or user_cache_path("nmt"))


def writable_cache(name: str) -> Path:
    """The folder of one of the `CACHES`, which is made if it is missing."""
    folder = cache_folder() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable_cache(error.strerror) from error
    if not os.access(folder, os.W_OK):
        raise unwritable_cache("Permission denied")
    return folder


def unwritable_cache(cause: object) -> NmtError:
    return NmtError(f"Cannot write to the cache {cache_folder()}: {cause}. Set NMT_CACHE to another folder.")
