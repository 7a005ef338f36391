"""What a speech classifier hears, and how training varies it."""

from collections.abc import Sequence

import numpy as np
import torch

from nmt.base.errors import NmtError
from nmt.base.hardware import numbered
from nmt.settings.definition import AudioSettings
from nmt.tasks.classes.audio import RATE, LogMel, Samples, read_clip
from nmt.tasks.features import Features
from nmt.tasks.frozen_networks import from_extra, load_frozen, loading, location_of

LONGEST_PART = 15 * RATE  # self-attention's memory grows with the square of the length
SHORTEST = RATE // 10  # less would not fill the first convolutions


class SpeechStates:
    """A frozen pretrained speech model, which turns a clip into a sequence of states."""

    noun, batch = "clips", 1
    read = staticmethod(read_clip)

    def __init__(self, wanted: AudioSettings, device: str) -> None:
        name, self.device = wanted.network, numbered(device)
        self._first, last = wanted.layers
        with loading(name, "audio") as transformers:
            config = transformers.AutoConfig.from_pretrained(location_of(name), trust_remote_code=False)
            if not hasattr(config, "inputs_to_logits_ratio"):
                raise NmtError(f"{name} reads no waveform. Name a model such as facebook/wav2vec2-base-960h.")
            if last > (depth := config.num_hidden_layers):
                raise NmtError(f"audio.layers ends at {last}, but {name} has {depth} layers. Lower it.")
            config.num_hidden_layers = last  # the later layers are never loaded
            network = load_frozen(transformers, name, wanted.sha256, config)
            self._scale = transformers.Wav2Vec2FeatureExtractor.from_pretrained(network.location)
        if self._scale.sampling_rate != RATE:
            raise NmtError(f"{name} reads {self._scale.sampling_rate} Hz. Name a model that reads {RATE} Hz.")
        self.model, self.width = network.model.to(device), config.hidden_size
        self.frames_per_second = RATE / config.inputs_to_logits_ratio
        self.identity = network.sha256, wanted.layers, self._scale.do_normalize
        found = {"network": network.location, "feature_size": self.width, "sha256": network.sha256}
        self.settings = wanted.model_copy(update=found)

    def __call__(self, clips: Sequence[Samples]) -> list[Features]:
        """Each clip goes alone, because padding would change this kind of network's result."""
        return [
            np.concatenate(list(map(self._states, np.array_split(samples, len(samples) // LONGEST_PART + 1))))
            for samples in clips
        ]

    @torch.inference_mode()
    def _states(self, samples: Samples) -> Features:
        samples = np.pad(samples, (0, max(0, SHORTEST - len(samples))))
        values = self._scale(samples, sampling_rate=RATE, return_tensors="pt").input_values
        states = self.model(values.to(self.device), output_hidden_states=True).hidden_states
        return torch.cat(states[self._first :]).mean(dim=0).half().cpu().numpy()


def speech_extractor(settings: AudioSettings, device: str) -> LogMel | SpeechStates:
    for module in "soundfile", "soxr":
        from_extra(module, "audio")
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
