"""Clips as people have them, turned into one channel at 16 kHz."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nmt.errors import NmtError
from nmt.features.pretrained import from_extra
from nmt.formats.media import AUDIO_SUFFIXES, Media, files_in

Samples = NDArray[np.float32]

RATE = 16_000  # samples a second
LONGEST_MINUTES = 30
BLOCK = 1 << 21  # samples of all channels together
UNKNOWN_LENGTH = 2**63 - 1  # what a file that was written to a pipe says
LOUDEST = 2.0**15  # some programs save floats on the scale of 16-bit integers


def require_audio_extra() -> None:
    for module in ("soundfile", "soxr"):
        from_extra(module, "audio")


def read_clip(clip: Media) -> Samples:
    import soundfile
    import soxr

    class Stream(soundfile.SoundFile):
        def seekable(self) -> bool:
            return False  # or soundfile would seek after each block, which leaves gaps in an MP3

    too_long = NmtError(f"{clip.name} is longer than the limit of {LONGEST_MINUTES} minutes. Cut it up.")
    try:
        with clip.open() as file, Stream(file) as sound:
            room = 60 * LONGEST_MINUTES * sound.samplerate
            if room < sound.frames < UNKNOWN_LENGTH:
                raise too_long
            resampler, parts = soxr.ResampleStream(sound.samplerate, RATE, 1), []
            while len(block := sound.read(BLOCK // sound.channels, "float32", always_2d=True)):
                if (room := room - len(block)) < 0:
                    raise too_long
                if not np.isfinite(block).all():
                    raise NmtError(f"{clip.name} has samples that are not numbers. Save it again.")
                parts.append(resampler.resample_chunk(block.clip(-LOUDEST, LOUDEST).mean(axis=1)))
    except soundfile.LibsndfileError as error:
        raise NmtError(
            f"{clip.name} is not audio that can be read ({error.error_string.rstrip('.')}). "
            "Save it as WAV, FLAC, OGG or MP3."
        ) from error
    except (OSError, ValueError) as error:
        raise NmtError(
            f"Cannot read {clip.name}: {getattr(error, 'strerror', error)}. Check the path."
        ) from error
    if not parts:
        raise NmtError(f"{clip.name} has no samples. Record it again, or leave it out.")
    return np.concatenate([*parts, resampler.resample_chunk(np.empty(0, np.float32), last=True)])


def audio_files(path: Path) -> list[Path]:
    """A folder's clips, without its subfolders. Anything else stands for itself."""
    files = files_in(path, AUDIO_SUFFIXES) if path.is_dir() else [path]
    if not files:
        raise NmtError(f"{path} holds no clips. Give WAV, FLAC, OGG or MP3 files, or a folder of them.")
    return files
