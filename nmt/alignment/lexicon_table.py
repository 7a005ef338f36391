"""Each word's likely translations, as a table for people to read."""

from pathlib import Path

from nmt.alignment.word_model.lexicon import Lexicon
from nmt.system.files import replacing

COLUMNS = "source", "target", "probability", "reverse_probability", "count"


def save_lexicon(lexicon: Lexicon, path: Path) -> None:
    """Tab-separated, with the most frequent source word first."""
    sources, targets = lexicon.source.vocabulary.words, lexicon.target.vocabulary.words
    rows = zip(*(column.tolist() for column in lexicon.translations()), strict=True)
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
    ):
        print(*COLUMNS, sep="\t", file=file)
        for source, target, probability, reverse, count in rows:
            # Punctuation is left out. A spreadsheet would also take = for a formula, and " for a quoted cell.
            if sources[source][:1].isalnum() and targets[target][:1].isalnum():
                file.write(
                    f"{sources[source]}\t{targets[target]}\t{probability:.4f}\t{reverse:.4f}\t{count:.1f}\n"
                )
