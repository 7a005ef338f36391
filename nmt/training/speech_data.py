"""Labelled clips as Lightning sees them: their sources are frames of cached features."""

from functools import cached_property

import numpy as np

from nmt.classifying.labelled import Example
from nmt.classifying.speech import ClipVariation, speech_extractor
from nmt.data.corpus_cache import EncodedPairs, Texts
from nmt.data.prepared import Prepared, Subset
from nmt.features.extraction import CorpusFeatures
from nmt.formats.media import Media
from nmt.settings.definition import Settings
from nmt.system.hardware import choose_device
from nmt.training.data_module import NOTHING, Inherited
from nmt.training.epochs import Epochs
from nmt.training.labelled_data import LabelledData, Usable

LEAST_DEVIATION = 1e-3  # a band may never change, as in silence


class SpeechData(LabelledData):
    def __init__(self, settings: Settings, inherited: Inherited = NOTHING) -> None:
        super().__init__(settings, inherited)
        extractor = speech_extractor(settings.audio, choose_device(settings.training.device))
        self._features = CorpusFeatures(extractor, settings.training.threads, self.say)
        self._audio = extractor.settings
        self._segment = round(settings.audio.segment_seconds * extractor.frames_per_second)

    def sources_of(self, examples: list[Example], location: str) -> list[str | None]:
        return self._features.check(
            [one.source for one in examples if isinstance(one.source, Media)], location
        )

    def encoded(self, corpora: list[Usable], valid: Usable) -> Prepared:
        self._features.compute()
        texts, given = [corpus.texts(()) for corpus in corpora], self.settings.data.train
        weights = np.repeat([corpus.weight for corpus in given], list(map(len, texts))).astype(np.float32)
        train = self._with_frames(Texts.joined(texts))
        # Clips that count as equally long are not sorted by length, which would sort them by class too.
        lengths = train.encoded.lengths["source"]
        lengths.fill(min(self._segment, lengths.max()))
        return Prepared(None, train, self._with_frames(valid.texts(())), weights)

    def _with_frames(self, texts: Texts) -> Subset:
        frames = [self._features.cache[key] for key in texts.side("source")]
        rows = np.arange(len(texts))
        return Subset(texts, EncodedPairs().with_side("source", frames), rows, texts.skipped, texts, rows)

    @cached_property
    def full_settings(self) -> Settings:
        return super().full_settings.model_copy(update={"audio": self._audio})

    @cached_property
    def statistics(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's mean and standard deviation over the training frames."""
        train = self.prepared.train
        clips = train.encoded.pieces("source", train.rows)
        count = sum(map(len, clips))
        mean = np.asarray(sum(clip.sum(axis=0, dtype=np.float64) for clip in clips)) / count
        variance = sum(np.square(clip - mean).sum(axis=0) for clip in clips) / count
        return mean, np.sqrt(variance).clip(LEAST_DEVIATION)

    def first_weights(self) -> dict[str, np.ndarray]:
        return dict(zip(("mean", "deviation"), self.statistics, strict=True))

    @cached_property
    def epochs(self) -> Epochs:
        epochs = super().epochs
        epochs.variations["source"] = ClipVariation(self._audio, self._segment, self.statistics[0])
        return epochs
