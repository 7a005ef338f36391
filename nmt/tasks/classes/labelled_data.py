"""Labelled texts or clips as Lightning sees them: a corpus whose targets are classes."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from nmt.base.errors import NmtError
from nmt.base.hardware import CORES, choose_device
from nmt.base.results import Confusion
from nmt.corpora.corpus_cache import EncodedPairs, Texts
from nmt.corpora.prepare import prepare_texts
from nmt.corpora.prepared import Prepared, Rows, Subset
from nmt.corpora.readers.corpus import Corpus
from nmt.corpora.readers.media import Media
from nmt.settings.definition import CorpusSettings, Settings
from nmt.tasks.classes.labelled import Example, held_out_groups, listed, read_examples, require_known_labels
from nmt.tasks.classes.speech import ClipVariation, speech_extractor
from nmt.tasks.features import CorpusFeatures
from nmt.training.data_module import NOTHING, Inherited, TaskData
from nmt.training.epochs import Epochs
from nmt.training.summary import summarize_classes

MOST_CLASSES = 2000  # more means that the wrong column was taken for the labels


@dataclass
class Usable:
    examples: list[Example]  # whose sources are texts, or keys to features
    skipped: Counter[str]

    def texts(self, text_sides: tuple[str, ...]) -> Texts:
        return Texts.of([(str(one.source), one.label) for one in self.examples], self.skipped, text_sides)


class LabelledData(TaskData):
    """For texts. `SpeechData` overrides `sources_of` and `encoded`."""

    metrics, unit = ("recall",), "examples"

    def sources_of(self, examples: list[Example], location: str) -> list[str | None]:
        """None for one that cannot be read."""
        return [str(example.source) for example in examples]

    def encoded(self, corpora: list[Usable], valid: Usable) -> Prepared:
        texts = [corpus.texts(("source",)) for corpus in corpora]
        return prepare_texts(texts, valid.texts(("source",)), self.settings, self.tokenizer, CORES)

    @cached_property
    def prepared(self) -> Prepared:
        prepared = self.encoded(*self._split)
        return replace(
            prepared, train=self._with_classes(prepared.train), valid=self._with_classes(prepared.valid)
        )

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return self._classes_of(self._split[0])

    @cached_property
    def class_weights(self) -> NDArray[np.float32]:
        """Each class weighs the same in an epoch, and the mean example weighs 1."""
        train = self.prepared.train
        labels = np.concatenate(train.encoded.pieces("target", train.rows))
        shown = np.bincount(labels, self.prepared.weights, len(self.classes))
        return (shown.sum() / np.count_nonzero(shown) / np.where(shown, shown, shown.max())).astype(
            np.float32
        )

    @cached_property
    def full_settings(self) -> Settings:
        data = self.settings.data.model_copy(update={"classes": self.classes})
        return super().full_settings.model_copy(update={"data": data})

    def scores(self, rows: Rows, outputs: list[str]) -> dict[str, float]:
        labels = self.prepared.valid.texts.select(rows).side("target")
        return {"recall": Confusion(self.classes, labels, outputs).average_recall}

    @property
    def score_of_guessing(self) -> float:
        return 100 / len(self.classes)

    def summary(self) -> str:
        corpora, valid = self._split
        heard = {example.speaker for corpus in corpora for example in corpus.examples}
        speakers = {example.speaker for example in valid.examples} - {""}
        lines = [summarize_classes(self.prepared)]
        if shared := speakers & heard:
            lines.append(
                f"Warning: --valid shares speakers with training ({listed(sorted(shared))}), so its score "
                "overstates what new speakers will get. Leave --valid out to hold whole speakers out."
            )
        elif speakers:
            lines.append(f"Validation speakers: {listed(sorted(speakers))}")
        return "\n".join(lines)

    @cached_property
    def _split(self) -> tuple[list[Usable], Usable]:
        data = self.settings.data
        corpora = list(map(self._usable, data.train))
        classes = self._classes_of(corpora)
        valid = self._usable(data.valid) if data.valid else _hold_out(corpora)
        require_known_labels(chain(*(part.examples for part in (*corpora, valid))), classes)
        return corpora, valid

    def _usable(self, corpus: CorpusSettings) -> Usable:
        location = Corpus(corpus.location, corpus.columns, corpus.encoding)
        examples, usable = read_examples(location, bool(self.settings.audio.features)), Usable([], Counter())
        for example, source in zip(examples, self.sources_of(examples, corpus.location), strict=True):
            if source and example.label:
                usable.examples.append(replace(example, source=source))
            else:
                usable.skipped[
                    "unreadable" if source is None else "without a label" if source else "empty"
                ] += 1
        if not usable.examples:
            raise NmtError(f"{corpus.location} has no example with both an input and a label. Give another.")
        return usable

    def _classes_of(self, corpora: list[Usable]) -> tuple[str, ...]:
        found = {example.label for corpus in corpora for example in corpus.examples}
        classes = tuple(dict.fromkeys(self.settings.data.classes or sorted(found)))
        if not 2 <= len(classes) <= MOST_CLASSES:
            raise NmtError(
                f"A classifier needs 2 to {MOST_CLASSES:,} classes, and the training examples have "
                f"{len(classes):,}: {listed(classes, 3)}. Check the column of labels."
            )
        return classes

    def _with_classes(self, subset: Subset) -> Subset:
        targets = {label: np.array([number]) for number, label in enumerate(self.classes)}
        labels = [targets[label] for label in subset.texts.side("target")]
        return replace(subset, encoded=subset.encoded.with_side("target", labels))


def _hold_out(corpora: list[Usable]) -> Usable:
    """Moves whole speakers out of `corpora` or, where none is named, all the copies of some inputs."""
    examples = [example for corpus in corpora for example in corpus.examples]
    by_speaker = any(example.speaker for example in examples)

    def group(example: Example) -> str:
        return example.speaker if by_speaker else str(example.source)

    chosen = held_out_groups(list(map(group, examples)), [example.label for example in examples])
    if not chosen:
        raise NmtError(
            f"No {'speaker' if by_speaker else 'example'} can be held out for validation without taking a "
            "whole class from training. Give --valid."
        )
    for corpus in corpora:
        kept = [example for example in corpus.examples if group(example) not in chosen]
        corpus.skipped["held out for validation"] = len(corpus.examples) - len(kept)
        corpus.examples = kept
    return Usable([example for example in examples if group(example) in chosen], Counter())


# Labelled clips as Lightning sees them: their sources are frames of cached features.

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
