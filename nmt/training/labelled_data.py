"""Labelled texts or clips as Lightning sees them: a corpus whose targets are classes."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from nmt.classifying.held_out import held_out_groups
from nmt.classifying.labelled import Example, listed, read_examples, require_known_labels
from nmt.data.corpus_cache import Texts
from nmt.data.prepare import prepare_texts
from nmt.data.prepared import Prepared, Rows, Subset
from nmt.errors import NmtError
from nmt.formats.corpus import Corpus
from nmt.settings.definition import CorpusSettings, Settings
from nmt.system.hardware import CORES
from nmt.training.data_module import TaskData
from nmt.training.summary import summarize_classes
from nmt.values.confusion import Confusion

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
