"""Named arrays in a safetensors file, with a checksum."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from nmt.base.files import replacing

CHECKSUM = "sha256"


def save_arrays(
    path: Path, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, str] | None = None
) -> None:
    arrays = {name: np.asarray(values, order="C") for name, values in arrays.items()}
    content = bytearray(safetensors.numpy.save(arrays, {**(metadata or {}), CHECKSUM: _checksum(arrays)}))
    # The library lists the metadata in a random order, and equal runs should give equal files.
    size = int.from_bytes(content[:8], "little")
    header = json.dumps(
        json.loads(content[8 : 8 + size]), ensure_ascii=False, separators=(",", ":"), sort_keys=True
    )
    content[8 : 8 + size] = header.encode().ljust(size)
    with replacing(path) as partial:
        partial.write_bytes(content)


def load_arrays(path: Path) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """The arrays and the metadata. A damaged file raises ValueError. The first release wrote no checksum."""
    try:
        with safetensors.safe_open(path, "np") as file:
            arrays, metadata = file.get_tensors(), file.metadata() or {}
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error
    if CHECKSUM in metadata and metadata[CHECKSUM] != _checksum(arrays):
        raise ValueError("its content does not match its checksum")
    return arrays, metadata


def _checksum(arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(arrays[name].data)
    return digest.hexdigest()
