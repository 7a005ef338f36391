"""Clips as people have them, turned into one channel at 16 kHz, and from that into log-mel bands."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nmt.base.errors import NmtError
from nmt.settings.definition import PLANES, AudioSettings
from nmt.tasks.features import Features
from nmt.tasks.inputs import Media

Samples = NDArray[np.float32]

RATE = 16_000  # samples a second
LONGEST_MINUTES = 30
BLOCK = 1 << 21  # samples of all channels together
UNKNOWN_LENGTH = 2**63 - 1  # what a file that was written to a pipe says
LOUDEST = 2.0**15  # some programs save floats on the scale of 16-bit integers

WINDOW, HOP, FFT_SIZE = 400, 160, 512  # samples: 25 ms, every 10 ms
FLOOR = 1e-8  # about the power of 16-bit rounding, so that digital silence is no outlier
FRAMES_AT_ONCE = 4096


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


class LogMel:
    """The bands of each frame, with their deltas and delta-deltas."""

    noun, batch, device = "clips", 1, "cpu"
    frames_per_second = RATE / HOP
    read = staticmethod(read_clip)

    def __init__(self, wanted: AudioSettings) -> None:
        self.identity, self.width = ("log-mel", wanted.bands), PLANES * wanted.bands
        self.settings = wanted.model_copy(update={"feature_size": self.width})

    def __call__(self, clips: Sequence[Samples]) -> list[Features]:
        return [with_deltas(log_mel(samples, self.settings.bands)).astype(np.float16) for samples in clips]


def log_mel(samples: Samples, bands: int) -> NDArray[np.float32]:
    """[S, bands], in decibels. Frame t is centred on t * HOP."""
    windows = sliding_window_view(np.pad(samples, WINDOW // 2), WINDOW)[::HOP]
    taper, filters = np.hamming(WINDOW).astype(np.float32), mel_filters(bands)
    power = [
        np.abs(np.fft.rfft(windows[start : start + FRAMES_AT_ONCE] * taper, FFT_SIZE)) ** 2 @ filters
        for start in range(0, len(windows), FRAMES_AT_ONCE)
    ]
    return 10 * np.log10(np.concatenate(power) + FLOOR)


def band_edges(bands: int) -> NDArray[np.float64]:
    """In hertz, evenly spaced on the mel scale. Band n rises from edge n, and falls to edge n + 2."""
    return np.geomspace(700, 700 + RATE / 2, bands + 2) - 700


def mel_filters(bands: int) -> NDArray[np.float32]:
    """[frequencies, bands]."""
    frequencies, triangles = np.fft.rfftfreq(FFT_SIZE, 1 / RATE), sliding_window_view(band_edges(bands), 3)
    return np.stack(
        [np.interp(frequencies, edges, [0, 1, 0]) for edges in triangles], axis=1, dtype=np.float32
    )


def with_deltas(bands: NDArray[np.float32]) -> NDArray[np.float32]:
    deltas = _slope(bands)
    return np.concatenate([bands, deltas, _slope(deltas)], axis=1)


def _slope(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of the line that best fits five frames."""
    around = np.pad(values, [(2, 2), (0, 0)], mode="edge")
    return (around[3:-1] - around[1:-3] + 2 * (around[4:] - around[:-4])) / 10
