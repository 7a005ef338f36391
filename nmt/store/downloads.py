"""`hf:NAME[@REVISION]` is a folder on the Hugging Face Hub. It holds a pretrained model, or one of ours."""

import os
from pathlib import Path

from nmt.base.errors import NmtError, not_installed
from nmt.base.messages import shows_bars

PREFIX = "hf:"
# No code, and no copy of the weights for another library.
FILES = ["*.json", "*.model", "*.spm", "*.safetensors"]
OLDER_WEIGHTS = ["pytorch_model*.bin"]  # all that many OPUS-MT and NLLB repositories have


def local_folder(location: str | os.PathLike[str]) -> Path:
    """Any other location is a path already. Without a connection, an earlier download serves."""
    name = os.fspath(location)
    if not name.startswith(PREFIX) or Path(name).exists():
        return Path(name)
    folder = _download(name, FILES)
    return folder if any(folder.glob("*.safetensors")) else _download(name, FILES + OLDER_WEIGHTS)


def _download(name: str, files: list[str]) -> Path:
    try:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import are_progress_bars_disabled, disable_progress_bars
    except ImportError as error:
        raise not_installed("the pretrained extra", "pretrained") from error
    if not (shows_bars() or are_progress_bars_disabled()):
        disable_progress_bars()
    repository, _, revision = name.removeprefix(PREFIX).partition("@")
    try:
        return Path(
            snapshot_download(
                repository, revision=revision or None, allow_patterns=files, ignore_patterns="*/*"
            )
        )
    except Exception as error:  # the client and its HTTP and file libraries share no base class
        raise NmtError(f"Cannot get {name}: {_explained(error, repository)}") from error


def _explained(error: Exception, repository: str) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.HFValidationError):
        return "that is no model's name. Write it as in hf:google-t5/t5-base, perhaps with @REVISION."
    if isinstance(error, errors.GatedRepoError):
        return f"it is gated. Accept its terms at huggingface.co/{repository}, and run: hf auth login"
    if isinstance(error, errors.RevisionNotFoundError):
        return "it has no such revision. After the @, give a branch, a tag or a commit."
    if isinstance(error, errors.RepositoryNotFoundError):
        return "the Hub has no such model. Check the name, and for a private one run: hf auth login"
    cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
    return f"{cause}. Check the name, your connection and your disk, or give a folder that holds the model."
