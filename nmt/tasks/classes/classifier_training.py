"""Training a classifier in Lightning: a corpus whose targets are classes, and the loss on them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nmt.backends.cpu.support import GATES
from nmt.base.errors import NmtError
from nmt.base.hardware import choose_device
from nmt.base.messages import say
from nmt.base.results import Confusion
from nmt.corpora.corpus_cache import Texts
from nmt.corpora.mixture import corpus_of
from nmt.corpora.prepared import Prepared, Rows, Subset
from nmt.settings.definition import CorpusSettings, Settings
from nmt.tasks.classes.classifier_networks import ClassifierNetwork, classifier_for
from nmt.tasks.classes.labelled import Example, held_out_groups, listed, read_examples, require_known_labels
from nmt.tasks.classes.speech import ClipVariation, speech_extractor
from nmt.tasks.features import CorpusFeatures
from nmt.tasks.inputs import Media
from nmt.training.data_module import TaskData, prepare_texts, require_flags
from nmt.training.epochs import Batch, Epochs
from nmt.training.module import TaskModule
from nmt.training.start import NEW, Start
from nmt.training.summary import counted, samples_of, shortened

MOST_CLASSES = 2000  # more means that the wrong column was taken for the labels
LEAST_DEVIATION = 1e-3  # a band may never change, as in silence


@dataclass
class Usable:
    examples: list[Example]  # whose sources are texts, or keys to features
    skipped: Counter[str]

    def texts(self, text_sides: tuple[str, ...]) -> Texts:
        return Texts.of([(str(one.source), one.label) for one in self.examples], self.skipped, text_sides)


class LabelledData(TaskData):
    """For texts. `SpeechData` overrides `sources_of` and `encoded`."""

    metrics, unit = ("recall",), "examples"

    def __init__(self, settings: Settings, start: Start = NEW) -> None:
        require_flags(settings, "--train")
        data, is_speech = settings.data, bool(settings.audio.features)
        corpora = [self._usable(corpus, is_speech) for corpus in data.train]
        self.classes = _classes_of(corpora, data.classes)
        valid = self._usable(data.valid, is_speech) if data.valid else _hold_out(corpora)
        require_known_labels(chain(*(part.examples for part in (*corpora, valid))), self.classes)

        settings, prepared = self.encoded(corpora, valid, settings, start)
        settings = settings.model_copy(update={"data": data.model_copy(update={"classes": self.classes})})
        train, held_out = map(self._with_classes, (prepared.train, prepared.valid))
        super().__init__(settings, replace(prepared, train=train, valid=held_out), start)
        self.score_of_guessing = 100 / len(self.classes)

        # Each class weighs the same in an epoch, and the mean example weighs 1.
        labels = np.concatenate(train.encoded.pieces("target", train.rows))
        shown = np.bincount(labels, prepared.weights, len(self.classes))
        weights = shown.sum() / np.count_nonzero(shown) / np.where(shown, shown, shown.max())
        self.class_weights = weights.astype(np.float32)
        say(self._summary(corpora, valid))

    def sources_of(self, examples: list[Example], location: str) -> list[str | None]:
        """None for one that cannot be read."""
        return [str(example.source) for example in examples]

    def encoded(
        self, corpora: list[Usable], valid: Usable, settings: Settings, start: Start
    ) -> tuple[Settings, Prepared]:
        texts = [corpus.texts(("source",)) for corpus in corpora]
        return prepare_texts(texts, valid.texts(("source",)), settings, start)

    def scores(self, rows: Rows, outputs: list[str]) -> dict[str, float]:
        labels = self.prepared.valid.texts.select(rows).side("target")
        return {"recall": Confusion(self.classes, labels, outputs).average_recall}

    def _summary(self, corpora: list[Usable], valid: Usable) -> str:
        heard = {example.speaker for corpus in corpora for example in corpus.examples}
        speakers = {example.speaker for example in valid.examples} - {""}
        lines = [_summary_of_examples(self.prepared)]
        if shared := speakers & heard:
            lines.append(
                f"Warning: --valid shares speakers with training ({listed(sorted(shared))}), so its score "
                "overstates what new speakers will get. Leave --valid out to hold whole speakers out."
            )
        elif speakers:
            lines.append(f"Validation speakers: {listed(sorted(speakers))}")
        return "\n".join(lines)

    def _usable(self, corpus: CorpusSettings, is_speech: bool) -> Usable:
        examples, usable = read_examples(corpus_of(corpus), is_speech), Usable([], Counter())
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

    def _with_classes(self, subset: Subset) -> Subset:
        targets = {label: np.array([number]) for number, label in enumerate(self.classes)}
        labels = [targets[label] for label in subset.texts.side("target")]
        return replace(subset, encoded=subset.encoded.with_side("target", labels))


def _classes_of(corpora: list[Usable], given: tuple[str, ...] | None) -> tuple[str, ...]:
    found = {example.label for corpus in corpora for example in corpus.examples}
    classes = tuple(dict.fromkeys(given or sorted(found)))
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise NmtError(
            f"A classifier needs 2 to {MOST_CLASSES:,} classes, and the training examples have "
            f"{len(classes):,}: {listed(classes, 3)}. Check the column of labels."
        )
    return classes


def _summary_of_examples(data: Prepared) -> str:
    train, valid = data.train, data.valid
    seen, held_out = (part.texts.hashes("source")[part.rows] for part in (train, valid))
    lines = [
        f"Training examples: {counted(train)}",
        f"  {_by_class(train)}",
        f"Validation examples: {counted(valid)}; {np.isin(held_out, seen).sum():,} also in training",
        f"  {_by_class(valid)}",
    ]
    if data.tokenizer:
        lines.append(f"Vocabulary: {len(data.tokenizer):,} pieces")
        lines += [
            f"  {row['target']}: {shortened(row['source'])}" for row in samples_of(train).table.to_pylist()
        ]
    return "\n".join(lines)


def _by_class(subset: Subset) -> str:
    sizes = Counter(subset.texts.select(subset.rows).side("target"))
    return listed([f"{shortened(label)} {size:,}" for label, size in sorted(sizes.items())])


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


class SpeechData(LabelledData):
    """Its sources are frames of cached features."""

    def __init__(self, settings: Settings, start: Start = NEW) -> None:
        extractor = speech_extractor(settings.audio, choose_device(settings.training.device))
        self._features = CorpusFeatures(extractor, settings.training.threads)
        self._segment = round(settings.audio.segment_seconds * extractor.frames_per_second)
        super().__init__(settings, start)
        self.settings = self.settings.model_copy(update={"audio": extractor.settings})

        # Each feature's mean and standard deviation over the training frames.
        train = self.prepared.train
        clips = train.encoded.pieces("source", train.rows)
        count = sum(map(len, clips))
        self._mean = np.asarray(sum(clip.sum(axis=0, dtype=np.float64) for clip in clips)) / count
        variance = sum(np.square(clip - self._mean).sum(axis=0) for clip in clips) / count
        statistics = {"mean": self._mean, "deviation": np.sqrt(variance).clip(LEAST_DEVIATION)}
        self.first_weights = statistics | self.first_weights

    def sources_of(self, examples: list[Example], location: str) -> list[str | None]:
        return self._features.check(
            [one.source for one in examples if isinstance(one.source, Media)], location
        )

    def encoded(
        self, corpora: list[Usable], valid: Usable, settings: Settings, start: Start
    ) -> tuple[Settings, Prepared]:
        self._features.compute()
        settings, prepared = prepare_texts(
            [one.texts(()) for one in corpora], valid.texts(()), settings, start
        )
        train = self._with_frames(prepared.train)
        # Clips that count as equally long are not sorted by length, which would sort them by class too.
        lengths = train.encoded.lengths["source"]
        lengths.fill(min(self._segment, lengths.max()))
        return settings, replace(prepared, train=train, valid=self._with_frames(prepared.valid))

    def _with_frames(self, subset: Subset) -> Subset:
        frames = [self._features.cache[key] for key in subset.texts.side("source")]
        return replace(subset, encoded=subset.encoded.with_side("source", frames))

    @cached_property
    def epochs(self) -> Epochs:
        epochs = super().epochs
        epochs.variations["source"] = ClipVariation(self.settings.audio, self._segment, self._mean)
        return epochs


class ClassifierModule(TaskModule):
    data: LabelledData
    network: ClassifierNetwork

    def new_network(self) -> ClassifierNetwork:
        return classifier_for(self.data.settings, len(self.data.prepared.tokenizer or ()))

    def on_fit_start(self) -> None:
        super().on_fit_start()
        if self.uses_kernels and self.network.settings.encoder_cell in GATES:
            from nmt.backends.cpu.backward.packed_layers import read_layer  # a GPU run need not import Numba

            self.network.encoder.read_layer = read_layer

    def training_loss(self, batch: Batch) -> Tensor:
        return self._loss(self.network(batch.source).logits, batch.target, self.options.label_smoothing)

    def validate(self, rows: Rows) -> tuple[float, dict[int, str]]:
        loss, guesses = 0.0, {}
        for some, source, target in self.batches_of(rows):
            logits = self.network(source).logits
            loss += float(self._loss(logits, target))
            for row, best in zip(some.tolist(), logits.argmax(dim=1).tolist(), strict=True):
                guesses[row] = self.data.classes[best]
        return loss, guesses

    def _loss(self, logits: Tensor, target: Tensor, label_smoothing: float = 0.0) -> Tensor:
        labels, weights = target[:, 0], torch.from_numpy(self.data.class_weights).to(self.device)
        losses = functional.cross_entropy(logits, labels, reduction="none", label_smoothing=label_smoothing)
        return (losses * weights[labels]).sum()
