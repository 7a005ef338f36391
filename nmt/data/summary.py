"""The report before training, from which a wrong file or direction is seen at once."""

import textwrap

import numpy as np

from nmt.data.cache import SIDES
from nmt.data.languages import language_name
from nmt.data.prepare import PreparedData, Subset

SAMPLES = 2
SAMPLE_WIDTH = 100  # characters


def summarize(data: PreparedData, source_lang: str, target_lang: str) -> str:
    train, valid = data.train, data.valid
    names = dict(zip(SIDES, map(language_name, (source_lang, target_lang)), strict=True))
    sources, targets = (train.texts.hashes(side)[train.rows] for side in SIDES)
    duplicates = len(train) - len(np.unique(sources * np.uint64(3) + targets))
    valid_sources = valid.texts.hashes("source")[valid.rows]
    overlap = np.isin(valid_sources, sources[np.isin(sources, valid_sources)]).sum()

    lines = [
        f"Training pairs: {_counts(train)}; {duplicates:,} duplicates among those kept",
        f"Validation pairs: {_counts(valid)}; {overlap:,} with a source that is also in training",
        f"Vocabulary: {len(data.tokenizer):,} pieces",
    ]
    for side, name in names.items():
        lengths = train.lengths(side)
        lines.append(f"{name} length in pieces: median {np.median(lengths):.0f}, longest {lengths.max()}")
    samples = train.texts.select(train.rows[np.arange(1, SAMPLES + 1) * len(train) // (SAMPLES + 1)])
    width = max(map(len, names.values()))
    for pair in samples.table.to_pylist():
        for side, name in names.items():
            text = pair[side][:SAMPLE_WIDTH] + "…" * (len(pair[side]) > SAMPLE_WIDTH)
            lines.append(textwrap.indent(f"{name + ':':<{width + 1}} {text}", "  "))
    return "\n".join(lines)


def _counts(subset: Subset) -> str:
    counts = f"{len(subset) + subset.dropped.total():,} read, {len(subset):,} kept"
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in subset.dropped.most_common())
    return f"{counts} ({reasons})" if reasons else counts
