"""Captioned images as Lightning sees them: a corpus whose sources are grids of features."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from nmt.config import CorpusSettings, Settings
from nmt.data.cache import EncodedPairs, Texts, text_block
from nmt.data.captions import read_captions
from nmt.data.corpus import Corpus
from nmt.data.prepare import PreparedData, Rows, Subset, prepare_texts, require_corpus
from nmt.data.summary import summarize_captions
from nmt.errors import NmtError
from nmt.features.cache import FeatureCache
from nmt.features.cnn import Cnn
from nmt.features.corpus import CorpusFeatures
from nmt.hardware import CORES, choose_device
from nmt.scoring.captions import caption_bleu
from nmt.training.data_module import TranslationData
from nmt.training.reporter import say

MOST_NAMED = 20  # bad images in a corpus; the rest are counted


class CaptionData(TranslationData):
    """A pair is the hash of an image's content and one of its captions."""

    @cached_property
    def prepared(self) -> PreparedData:
        require_corpus(self.settings)
        data, options = self.settings.data, self.settings.training
        features = CorpusFeatures(Cnn(self.settings.image, choose_device(options.device)), CORES)
        self._image_settings = features.cnn.settings
        corpora = [self._texts_of(corpus, features) for corpus in data.train]
        valid = self._texts_of(data.valid, features) if data.valid else None
        prepared = prepare_texts(corpora, valid, self.settings, self.tokenizer, CORES)
        features.compute(self._say)

        # A held-out image is one row of the validation set, and all its captions are its references.
        self._references = defaultdict(list)
        every = valid or prepared.train.texts
        for key, caption in zip(every.side("source"), every.side("target"), strict=True):
            self._references[key].append(caption)
        train, held_out = (_with_features(part, features.cache) for part in (prepared.train, prepared.valid))
        return replace(prepared, train=train, valid=held_out)

    @cached_property
    def full_settings(self) -> Settings:
        """With what is known of the network that made the features."""
        return super().full_settings.model_copy(update={"image": self.prepared and self._image_settings})

    @cached_property
    def validation_rows(self) -> Rows:
        """One for each image."""
        valid = self.prepared.valid
        return valid.rows[np.sort(np.unique(valid.texts.hashes("source")[valid.rows], return_index=True)[1])]

    def bleu(self, rows: Rows, outputs: list[str]) -> float:
        keys = self.prepared.valid.texts.select(rows).side("source")
        return caption_bleu(outputs, [self._references[key] for key in keys])[-1]

    def summary(self) -> str:
        return summarize_captions(self.prepared)

    def _texts_of(self, corpus: CorpusSettings, features: CorpusFeatures) -> Texts:
        images = read_captions(Corpus(corpus.location, corpus.columns, corpus.encoding))
        checked, pairs = features.check(images), []
        skipped: Counter[str] = Counter()
        for image, key in zip(images, checked.keys, strict=True):
            for caption in image.captions:
                if key and caption.strip():
                    pairs.append((key, caption))
                else:
                    skipped["empty" if key else "with an unreadable image"] += 1
        if not pairs:
            cause = checked.problems[0] if checked.problems else "Every caption is empty. Give another."
            raise NmtError(f"{corpus.location} has no caption that can be used. {cause}")
        for problem in checked.problems[:MOST_NAMED]:
            self._say(problem)
        if skipped:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
            self._say(f"Captions of {corpus.location} that are left out: {reasons}")
        return Texts(pa.Table.from_batches([text_block(pairs)]), skipped, text_sides=("target",))

    def _say(self, message: str) -> None:
        if not self.trainer or self.trainer.is_global_zero:
            say(message)


class _ImagePairs(EncodedPairs):
    """To the batches, an image is a sentence with a vector for each cell of its grid."""

    def __init__(self, captions: EncodedPairs, keys: list[str], cache: FeatureCache) -> None:
        self._captions, self._keys, self._cache = captions, keys, cache
        self.lengths = captions.lengths | {"source": np.full(len(keys), len(cache[keys[0]]), np.int32)}

    def pieces(self, side: str, rows: Rows) -> list[np.ndarray]:
        if side == "target":
            return self._captions.pieces(side, rows)
        return [self._cache[self._keys[row]] for row in rows]

    def target_pieces(self) -> set[int]:
        return self._captions.target_pieces()


def _with_features(subset: Subset, cache: FeatureCache) -> Subset:
    return replace(subset, encoded=_ImagePairs(subset.encoded, subset.texts.side("source"), cache))
