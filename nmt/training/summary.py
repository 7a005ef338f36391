"""The report before training, from which a wrong file or direction is seen at once."""

import numpy as np

from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.corpora.prepared import PreparedData, Subset
from nmt.text.languages import language_name

SAMPLES = 2
SAMPLE_WIDTH = 100  # characters


def summarize(data: PreparedData) -> str:
    """The lengths and the samples are those of the main direction."""
    train, valid, main = (
        data.where(lambda one: one.is_original),
        data.valid,
        data.pairs_in(data.directions[0]),
    )
    names = dict(zip(SIDES, map(language_name, data.directions[0]), strict=True))
    sources, targets = (train.given.hashes(side)[train.given_rows] for side in SIDES)
    duplicates = len(sources) - len(np.unique(sources * np.uint64(3) + targets))
    valid_sources = valid.given.hashes("source")[valid.given_rows]
    overlap = np.isin(valid_sources, sources[np.isin(sources, valid_sources)]).sum()
    words = data.where(lambda one: one.kind == "words" and not one.is_reverse)
    related = data.where(lambda one: one.kind == "related" and not one.is_reverse)
    is_turned = any(one.is_turned for one in data.mixture)

    lines = [
        f"Training pairs: {counted(train)}; {duplicates:,} duplicates among those kept",
        f"Validation pairs: {counted(valid)}; {overlap:,} with a source that is also in training",
        *[f"The training pairs are cut into {len(train):,} pairs of sentences"] * (len(train) > len(sources)),
        *_directions(data) * (len(data.directions) > 1),
        *([f"Word list entries: {len(words):,}"] if words else []),
        *["A word list has the target language first, so it is read the other way round"] * is_turned,
        *([f"Pairs rewritten from a related language: {len(related.given_rows):,}"] if related else []),
        *([f"Monolingual lines: {counted(data.mono)}"] if data.mono else []),
        f"Vocabulary: {len(data.tokenizer):,} pieces",
    ]
    for side, name in names.items():
        lengths = main.lengths(side)
        lines.append(f"{name} length in pieces: median {np.median(lengths):.0f}, longest {lengths.max()}")
    width = max(map(len, names.values()))
    for pair in samples_of(main).table.to_pylist():
        for side, name in names.items():
            lines.append(f"  {name + ':':<{width + 1}} {shortened(pair[side])}")
    return "\n".join(lines)


def _directions(data: PreparedData) -> list[str]:
    lines = []
    for direction in data.directions:
        pairs, name = data.pairs_in(direction), " to ".join(map(language_name, direction))
        share = data.weights[np.isin(data.train.rows, pairs.rows)].sum() / data.weights.sum()
        lines.append(f"{name}: {len(pairs.given_rows):,} pairs, {share:.0%} of an epoch")
    return lines


def counted(subset: Subset) -> str:
    kept = len(subset.given_rows)
    counts = f"{kept + subset.dropped.total():,} read, {kept:,} kept"
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in subset.dropped.most_common())
    return f"{counts} ({reasons})" if reasons else counts


def samples_of(subset: Subset) -> Texts:
    rows = subset.given_rows
    return subset.given.select(rows[np.arange(1, SAMPLES + 1) * len(rows) // (SAMPLES + 1)])


def shortened(text: str) -> str:
    return text[:SAMPLE_WIDTH] + "…" * (len(text) > SAMPLE_WIDTH)
