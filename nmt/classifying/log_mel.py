"""A clip as log-mel bands, with their deltas and delta-deltas."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nmt.classifying.audio import RATE, Samples, read_clip
from nmt.features.feature_cache import Features
from nmt.settings.definition import PLANES, AudioSettings

WINDOW, HOP, FFT_SIZE = 400, 160, 512  # samples: 25 ms, every 10 ms
FLOOR = 1e-8  # about the power of 16-bit rounding, so that digital silence is no outlier
BLOCK = 4096  # frames


class LogMel:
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
        np.abs(np.fft.rfft(windows[start : start + BLOCK] * taper, FFT_SIZE)) ** 2 @ filters
        for start in range(0, len(windows), BLOCK)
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
