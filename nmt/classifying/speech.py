"""What a speech classifier hears, and how training varies it."""

import numpy as np

from nmt.classifying.audio import require_audio_extra
from nmt.classifying.log_mel import LogMel
from nmt.classifying.speech_states import SpeechStates
from nmt.settings.definition import AudioSettings


def speech_extractor(settings: AudioSettings, device: str) -> LogMel | SpeechStates:
    require_audio_extra()
    return LogMel(settings) if settings.features == "log-mel" else SpeechStates(settings, device)


class ClipVariation:
    """A few speakers are soon learnt by heart, so training never hears a clip the same way twice."""

    def __init__(self, settings: AudioSettings, longest: int, mean: np.ndarray) -> None:
        self.settings, self.longest, self.mean = settings, longest, mean.astype(np.float32)

    def __call__(self, frames: np.ndarray, random: np.random.Generator) -> np.ndarray:
        start = random.integers(max(0, len(frames) - self.longest) + 1)
        frames = frames[start : start + self.longest].astype(np.float32)
        if self.settings.features == "log-mel":
            frames = self._in_another_voice(frames, random)
        blank = int(random.uniform(0, self.settings.masking) * len(frames))
        start = random.integers(len(frames) - blank + 1)
        frames[start : start + blank] = self.mean
        if rate := self.settings.feature_dropout:
            frames = np.where(random.random(len(self.mean)) < rate, self.mean, frames)
        return frames

    def _in_another_voice(self, frames: np.ndarray, random: np.random.Generator) -> np.ndarray:
        bands, (shift, gain) = self.settings.bands, random.uniform(-1, 1, 2)
        places = (np.arange(bands) + shift * self.settings.band_shift).clip(0, bands - 1)
        blend = (1 - np.abs(np.arange(bands)[:, None] - places)).clip(0).astype(np.float32)
        moved = (frames.reshape(-1, bands) @ blend).reshape(frames.shape)
        moved[:, :bands] += gain * self.settings.gain_db  # the deltas do not change with loudness
        return moved
