"""Captioned images as Lightning sees them: a corpus whose sources are grids of features."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np

from nmt.base.errors import NmtError
from nmt.base.hardware import CORES, choose_device
from nmt.corpora.corpus_cache import Texts
from nmt.corpora.prepare import prepare_texts
from nmt.corpora.prepared import PreparedData, Rows, Subset
from nmt.corpora.readers.corpus import Corpus
from nmt.settings.definition import CorpusSettings, Settings
from nmt.tasks.captions.caption_scores import caption_bleu
from nmt.tasks.captions.caption_tables import read_captions
from nmt.tasks.captions.cnn import Cnn
from nmt.tasks.features import CorpusFeatures, FeatureCache
from nmt.training.data_module import WritingData
from nmt.training.summary import summarize_captions


class CaptionData(WritingData):
    """A pair is the hash of an image's content and one of its captions."""

    flags = "-t", "--train"

    @cached_property
    def prepared(self) -> PreparedData:
        data, options = self.settings.data, self.settings.training
        cnn = Cnn(self.settings.image, choose_device(options.device))
        features, self._image_settings = CorpusFeatures(cnn, options.threads, self.say), cnn.settings
        corpora = [self._texts_of(corpus, features) for corpus in data.train]
        valid = self._texts_of(data.valid, features) if data.valid else None
        prepared = prepare_texts(corpora, valid, self.settings, self.tokenizer, CORES)
        features.compute()

        # A held-out image is one row of the validation set, and all its captions are its references.
        self._references = defaultdict(list)
        every = valid or prepared.train.texts
        for key, caption in every.pairs():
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

    def scores(self, rows: Rows, outputs: list[str]) -> dict[str, float]:
        keys = self.prepared.valid.texts.select(rows).side("source")
        return {"bleu": caption_bleu(outputs, [self._references[key] for key in keys])[-1]}

    def summary(self) -> str:
        return summarize_captions(self.prepared)

    def _texts_of(self, corpus: CorpusSettings, features: CorpusFeatures) -> Texts:
        images = read_captions(Corpus(corpus.location, corpus.columns, corpus.encoding))
        keys, pairs = features.check([image.file for image in images], corpus.location), []
        skipped: Counter[str] = Counter()
        for image, key in zip(images, keys, strict=True):
            for caption in image.captions:
                if key and caption.strip():
                    pairs.append((key, caption))
                else:
                    skipped["empty" if key else "with an unreadable image"] += 1
        if not pairs:
            raise NmtError(f"{corpus.location} has no caption that can be used: all are empty. Give another.")
        if skipped:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
            self.say(f"Captions of {corpus.location} that are left out: {reasons}")
        return Texts.of(pairs, skipped, text_sides=("target",))


def _with_features(subset: Subset, cache: FeatureCache) -> Subset:
    grids = [cache[key] for key in subset.texts.side("source")]
    return replace(subset, encoded=subset.encoded.with_side("source", grids))
