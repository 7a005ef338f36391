"""The report before training, from which a wrong file or direction is seen at once."""

from collections import Counter

import numpy as np

from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.corpora.prepared import Prepared, PreparedData, Subset, is_original
from nmt.tasks.classes.labelled import listed
from nmt.text.languages import language_name

SAMPLES = 2
SAMPLE_WIDTH = 100  # characters


def summarize(data: PreparedData) -> str:
    """The lengths and the samples are those of the main direction."""
    train, valid, main = data.where(is_original), data.valid, data.pairs_in(data.directions[0])
    names = dict(zip(SIDES, map(language_name, data.directions[0]), strict=True))
    sources, targets = (train.given.hashes(side)[train.given_rows] for side in SIDES)
    duplicates = len(sources) - len(np.unique(sources * np.uint64(3) + targets))
    valid_sources = valid.given.hashes("source")[valid.given_rows]
    overlap = np.isin(valid_sources, sources[np.isin(sources, valid_sources)]).sum()
    words = data.where(lambda one: one.kind == "words" and not one.is_reverse)
    related = data.where(lambda one: one.kind == "related" and not one.is_reverse)

    lines = [
        f"Training pairs: {_counts(train)}; {duplicates:,} duplicates among those kept",
        f"Validation pairs: {_counts(valid)}; {overlap:,} with a source that is also in training",
        *[f"The training pairs are cut into {len(train):,} pairs of sentences"] * (len(train) > len(sources)),
        *_directions(data) * (len(data.directions) > 1),
        *([f"Word list entries: {len(words):,}"] if words else []),
        *([f"Pairs rewritten from a related language: {len(related.given_rows):,}"] if related else []),
        *([f"Monolingual lines: {_counts(data.mono)}"] if data.mono else []),
        f"Vocabulary: {len(data.tokenizer):,} pieces",
    ]
    for side, name in names.items():
        lengths = main.lengths(side)
        lines.append(f"{name} length in pieces: median {np.median(lengths):.0f}, longest {lengths.max()}")
    width = max(map(len, names.values()))
    for pair in _samples(main).table.to_pylist():
        for side, name in names.items():
            lines.append(f"  {name + ':':<{width + 1}} {_shortened(pair[side])}")
    return "\n".join(lines)


def _directions(data: PreparedData) -> list[str]:
    lines = []
    for direction in data.directions:
        pairs, name = data.pairs_in(direction), " to ".join(map(language_name, direction))
        share = data.weights[np.isin(data.train.rows, pairs.rows)].sum() / data.weights.sum()
        lines.append(f"{name}: {len(pairs.given_rows):,} pairs, {share:.0%} of an epoch")
    return lines


def _counts(subset: Subset) -> str:
    kept = len(subset.given_rows)
    counts = f"{kept + subset.dropped.total():,} read, {kept:,} kept"
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in subset.dropped.most_common())
    return f"{counts} ({reasons})" if reasons else counts


def summarize_captions(data: PreparedData) -> str:
    train, valid = data.train, data.valid
    seen, held_out = (np.unique(part.texts.hashes("source")[part.rows]) for part in (train, valid))
    lengths = train.lengths("target")
    return "\n".join(
        [
            f"Training captions: {_counts(train)}, of {len(seen):,} images",
            f"Validation images: {len(held_out):,}; {np.isin(held_out, seen).sum():,} also in training",
            f"Vocabulary: {len(data.tokenizer):,} pieces",
            f"Length in pieces: median {np.median(lengths):.0f}, longest {lengths.max()}",
            *(f"  {_shortened(text)}" for text in _samples(train).side("target")),
        ]
    )


def summarize_classes(data: Prepared) -> str:
    train, valid = data.train, data.valid
    seen, held_out = (part.texts.hashes("source")[part.rows] for part in (train, valid))
    lines = [
        f"Training examples: {_counts(train)}",
        f"  {_by_class(train)}",
        f"Validation examples: {_counts(valid)}; {np.isin(held_out, seen).sum():,} also in training",
        f"  {_by_class(valid)}",
    ]
    if data.tokenizer:
        lines.append(f"Vocabulary: {len(data.tokenizer):,} pieces")
        lines += [
            f"  {row['target']}: {_shortened(row['source'])}" for row in _samples(train).table.to_pylist()
        ]
    return "\n".join(lines)


def _by_class(subset: Subset) -> str:
    sizes = Counter(subset.texts.select(subset.rows).side("target"))
    return listed([f"{_shortened(label)} {size:,}" for label, size in sorted(sizes.items())])


def _samples(subset: Subset) -> Texts:
    rows = subset.given_rows
    return subset.given.select(rows[np.arange(1, SAMPLES + 1) * len(rows) // (SAMPLES + 1)])


def _shortened(text: str) -> str:
    return text[:SAMPLE_WIDTH] + "…" * (len(text) > SAMPLE_WIDTH)
