"""Captioned images as Lightning sees them: a corpus whose sources are grids of features."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from nmt.base.errors import NmtError
from nmt.base.hardware import choose_device
from nmt.base.messages import say
from nmt.corpora.corpus_cache import Texts
from nmt.corpora.mixture import corpus_of
from nmt.corpora.prepared import PreparedData, Rows, Subset
from nmt.settings.definition import CorpusSettings, Settings
from nmt.tasks.captions.caption_scores import caption_bleu
from nmt.tasks.captions.caption_tables import read_captions
from nmt.tasks.captions.cnn import Cnn
from nmt.tasks.features import CorpusFeatures, FeatureCache
from nmt.training.data_module import WritingData, prepare_texts, require_flags
from nmt.training.start import NEW, Start
from nmt.training.summary import counted, samples_of, shortened


class CaptionData(WritingData):
    """A pair is the hash of an image's content and one of its captions."""

    def __init__(self, settings: Settings, start: Start = NEW) -> None:
        require_flags(settings, "-t", "--train")
        data, options = settings.data, settings.training
        cnn = Cnn(settings.image, choose_device(options.device))
        features = CorpusFeatures(cnn, options.threads)
        corpora = [self._texts_of(corpus, features) for corpus in data.train]
        valid = self._texts_of(data.valid, features) if data.valid else None
        settings, prepared = prepare_texts(corpora, valid, settings, start)
        features.compute()

        # A held-out image is one row of the validation set, and all its captions are its references.
        self._references = defaultdict(list)
        every = valid or prepared.train.texts
        for key, caption in every.pairs():
            self._references[key].append(caption)
        train, held_out = (_with_features(part, features.cache) for part in (prepared.train, prepared.valid))
        settings = settings.model_copy(update={"image": cnn.settings})  # with what is known of that network
        super().__init__(settings, replace(prepared, train=train, valid=held_out), start)
        one_for_each_image = np.unique(held_out.texts.hashes("source")[held_out.rows], return_index=True)[1]
        self.validation_rows = held_out.rows[np.sort(one_for_each_image)]
        say(_summary(self.prepared))

    def scores(self, rows: Rows, outputs: list[str]) -> dict[str, float]:
        keys = self.prepared.valid.texts.select(rows).side("source")
        return {"bleu": caption_bleu(outputs, [self._references[key] for key in keys])[-1]}

    def _texts_of(self, corpus: CorpusSettings, features: CorpusFeatures) -> Texts:
        images = read_captions(corpus_of(corpus))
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
            say(f"Captions of {corpus.location} that are left out: {reasons}")
        return Texts.of(pairs, skipped, text_sides=("target",))


def _with_features(subset: Subset, cache: FeatureCache) -> Subset:
    grids = [cache[key] for key in subset.texts.side("source")]
    return replace(subset, encoded=subset.encoded.with_side("source", grids))


def _summary(data: PreparedData) -> str:
    train, valid = data.train, data.valid
    seen, held_out = (np.unique(part.texts.hashes("source")[part.rows]) for part in (train, valid))
    lengths = train.lengths("target")
    return "\n".join(
        [
            f"Training captions: {counted(train)}, of {len(seen):,} images",
            f"Validation images: {len(held_out):,}; {np.isin(held_out, seen).sum():,} also in training",
            f"Vocabulary: {len(data.tokenizer):,} pieces",
            f"Length in pieces: median {np.median(lengths):.0f}, longest {lengths.max()}",
            *(f"  {shortened(text)}" for text in samples_of(train).side("target")),
        ]
    )
