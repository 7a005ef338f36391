"""A parallel corpus as Lightning sees it."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.hmm_file import HMM_FILE, load_word_file
from nmt.base.files import replacing
from nmt.base.hardware import CORES, choose_device
from nmt.corpora.cleaning.checks import GivenCorpus, warn_of_faults
from nmt.corpora.defaults import (
    FOR_SMALL_CORPUS,
    PIECES_A_SECOND,
    SMALL_CORPUS,
    SMALL_CORPUS_DROPOUTS,
    default_gpu_batch,
    default_guidance,
    default_width,
)
from nmt.corpora.mixture import texts_of
from nmt.corpora.piece_lexicon import count_lexicon
from nmt.corpora.piece_links import PieceLinks, word_model_file
from nmt.corpora.prepare import algorithm_for, prepare
from nmt.corpora.prepared import PreparedData, Rows
from nmt.corpora.readers.corpus import Corpus
from nmt.evaluation.translation_scores import TranslationScorer
from nmt.settings.config_file import checked, overlay, with_defaults
from nmt.settings.definition import Settings
from nmt.training.curriculum import Curriculum
from nmt.training.data_module import NOTHING, Inherited, WritingData
from nmt.training.epochs import Epochs
from nmt.training.summary import summarize
from nmt.training.transfer import transferred
from nmt.training.translation_epochs import TranslationEpochs

VARIATION = 0.15


class WordModelFile(NamedTuple):
    hmm: WordHmm
    content: bytes


class TranslationData(WritingData):
    """Trains the tokenizer and the word model. Each process gets its own batches, with no sampler."""

    flags = "-s", "-t", "--train"
    metrics = "bleu", "chrf"

    def __init__(self, settings: Settings, inherited: Inherited = NOTHING) -> None:
        super().__init__(settings, inherited)
        self.threads = min(CORES, settings.training.threads or CORES)
        # A BLEU tokeniser that is not installed is refused before the long work.
        TranslationScorer(str(settings.data.target_lang))

    @cached_property
    def prepared(self) -> PreparedData:
        return prepare(self.settings, self.tokenizer, self.threads)

    def prepare_data(self) -> None:
        """The first process fills the cache for the others."""
        super().prepare_data()
        _ = self._links

    @cached_property
    def full_settings(self) -> Settings:
        given = self._with_dropout(self._for_small_corpus(self.settings))
        hmm, leans = given.alignment.hmm is not False, given.leans_on_word_model
        wanted = {
            "alignment": {"hmm": hmm, "guidance": default_guidance(self.prepared.size) * leans},
            "model": {"lexicon": leans},
            "training": {"variation": VARIATION},
        }
        tree = overlay(wanted, given.model_dump(mode="json", exclude_none=True))
        tree["model"] |= self._sizes()
        if not self.inherited.tokenizer:
            tree["tokenizer"]["algorithm"] = algorithm_for(self.settings, self.prepared.mixture)
        tree["training"]["batch_pieces"] = self._batch_pieces()
        tree["alignment"]["guidance"] *= hmm
        tree["training"]["variation"] *= hmm and bool(
            self.prepared.tokenizer.conventions
        )  # it needs placeholders
        return checked(tree)

    def _for_small_corpus(self, given: Settings) -> Settings:
        if self.inherited.facts or not given.has_lexicon or self.prepared.size >= SMALL_CORPUS:
            return given
        dropouts = {"model": SMALL_CORPUS_DROPOUTS} if given.model.dropout is None else {}
        return with_defaults(given, FOR_SMALL_CORPUS | dropouts)

    def _batch_pieces(self) -> int:
        """A resumed run has set it, from its checkpoint."""
        options = self.settings.training
        if "batch_pieces" in options.model_fields_set or choose_device(options.device) == "cpu":
            return options.batch_pieces
        return default_gpu_batch(self.prepared.size)

    def _sizes(self) -> dict[str, int]:
        """Those that suit the corpus and the budget, unless any size was set."""
        options, train = self.settings.training, self.prepared.train
        if any(name.endswith("_size") for name in self.settings.model.model_fields_set):
            return {}
        if options.minutes:
            shown = 60 * options.minutes * PIECES_A_SECOND[choose_device(options.device)]
        elif options.steps:
            shown = options.steps * self._batch_pieces() * options.accumulate
        else:
            shown = 2 * int(train.lengths("target").sum())
        width = default_width(self.prepared.size, shown)
        return {
            "embedding_size": width,
            "decoder_size": width,
            "encoder_size": width // 2,
            "attention_size": width // 2,
        }

    @cached_property
    def _word_model(self) -> WordModelFile | None:
        """An inherited one stays, unless this corpus is larger than the one that it came from."""
        if not self.full_settings.alignment.hmm:
            return None
        facts, path = self.inherited.facts, self.inherited.word_model
        new_pairs = 0 if self.settings.data.rehearsal else self.facts.pairs
        if not (path and path.exists() and facts and facts.pairs >= new_pairs):
            path = word_model_file(self.prepared.train, self.settings, self.threads)
        return WordModelFile(load_word_file(path).hmm, path.read_bytes())

    @cached_property
    def _links(self) -> PieceLinks | None:
        settings, tokenizer, words = self.full_settings, self.prepared.tokenizer, self._word_model
        uses = settings.alignment.guidance, settings.model.lexicon, settings.training.variation
        if not (words and any(uses)):
            return None
        key = hashlib.sha256(words.content + tokenizer.model).digest()
        return PieceLinks(self.prepared.train, tokenizer, words.hmm, key, self.threads)

    @cached_property
    def epochs(self) -> Epochs:
        settings, shares = self.full_settings, self.shares
        whole = TranslationEpochs(self.prepared, settings, self.end_marks, self._links, *shares)
        if not (settings.data.mono or settings.data.related):
            return whole
        return Curriculum(whole, settings, lambda step: self.budget.progress_at(step), *shares)

    def first_weights(self) -> dict[str, np.ndarray]:
        tokenizer, donor = self.prepared.tokenizer, self.inherited.donor
        weights = transferred(donor, tokenizer) if donor else {}
        if self._links and self.full_settings.model.lexicon and not self.inherited.facts:
            weights |= count_lexicon(self._links, self.prepared.weights, tokenizer.names)
        return weights

    def save_beside_model(self, folder: Path) -> None:
        path = folder / HMM_FILE
        if self._word_model and not (path.is_file() and path.read_bytes() == self._word_model.content):
            with replacing(path) as partial:
                partial.write_bytes(self._word_model.content)

    def scores(self, rows: Rows, outputs: list[str]) -> dict[str, float]:
        references = self.prepared.valid.given.select(rows).side("target")
        scorer = TranslationScorer(str(self.settings.data.target_lang), None, references)
        return {"bleu": scorer.bleu(outputs, references), "chrf": scorer.chrf(outputs, references)}

    def check_corpora(self) -> None:
        data = self.settings.data
        corpora = [*data.train, *data.related, *filter(None, [data.valid])]
        warn_of_faults(
            [
                GivenCorpus(Corpus(one.location, one.columns, one.encoding), data.direction_of(one), texts)
                for one, texts in zip(corpora, texts_of(corpora, data), strict=True)
            ]
        )

    def summary(self) -> str:
        return summarize(self.prepared)
