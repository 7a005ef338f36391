"""Count the errors that BLEU hides, and that end a user's trust.

python benchmarks/check_trust.py MODEL python-docs-fr/valid --train python-docs-fr/train --hunspell fr_FR

The patterns here are apart from the product's own, so that a fault in those shows.
"""

import argparse
import json
import statistics
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF

import nmt
from nmt.corpora.readers.corpus import Corpus, read_pairs

Figures = dict[str, object]

WORD = regex.compile(r"[\p{L}\p{M}]+")
FUNCTION_WORDS, CONTENT_LETTERS = 50, 3  # the commonest of the training targets; the fewest letters
QUOTATION_MARKS, BRACKETS = '"“”„«»', [("(", ")"), ("[", "]")]
COUNT = r"(?:%(?:\d\$)?l*d|%L?n|\{\w*[cC]ount\}+)"
EITHER_WAY = regex.compile(r"(?i)\b(?:only|unless|non)\b")  # as in "ne ... que"
NEGATIONS = {
    "en": r"\b(?:not?|never|nothing|none|nobody|nowhere|neither|nor|without|cannot)\b|n['’]t\b",
    "fr": r"\b(?:ne|pas|non|jamais|rien|aucune?s?|ni|sans|nulle?)\b|\bn['’](?!importe)",
    "de": r"\b(?:nichts?|nie|niemals|niemand|kein\w{0,2}|weder|ohne)\b",
}


@dataclass
class Trial:
    languages: tuple[str, str]
    sources: list[str]
    references: list[str]
    results: list[nmt.Translation]
    seen: Counter[str]  # the words of the training targets
    hunspell: str | None  # the name of a dictionary

    @cached_property
    def texts(self) -> list[str]:
        return [result.text for result in self.results]

    def share(self, lines: int) -> str:
        return f"{lines} ({lines / len(self.sources):.1%})"


def words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def scores(trial: Trial) -> Figures:
    found = (metric.corpus_score(trial.texts, [trial.references]) for metric in (BLEU(), CHRF()))
    warned = Counter(kind for one in trial.results for kind in {flag.kind for flag in one.warnings})
    return {score.name: round(score.score, 2) for score in found} | {"lines with a warning": dict(warned)}


def invented_words(trial: Trial) -> Figures:
    """A word is invented if it is in neither the training targets, the source line nor the reference."""
    invented, unseen, right = [], 0, 0
    for line in zip(trial.sources, trial.references, trial.texts, strict=True):
        source, reference, text = ({word for word in words_of(one) if word not in trial.seen} for one in line)
        invented.append(text - source - reference)
        unseen += len(reference - source)
        right += len(text & reference - source)
    figures: Figures = {
        "lines with an invented word": trial.share(sum(map(bool, invented))),
        "unseen reference words that are right": f"{right} of {unseen}",
    }
    if trial.hunspell:
        words = "\n".join(sorted(set().union(*invented)))
        command = ["hunspell", "-l", "-i", "utf-8", "-d", trial.hunspell]
        wrong = subprocess.run(command, input=words, capture_output=True, encoding="utf-8", check=True)
        misspelt = set(wrong.stdout.split())
        figures["lines with one that hunspell rejects"] = trial.share(
            sum(bool(own & misspelt) for own in invented)
        )
    return figures


def repeated_words(trial: Trial) -> Figures:
    common = {word for word, _ in trial.seen.most_common(FUNCTION_WORDS)}

    def repeats(text: str) -> bool:
        words = words_of(text)
        return any(
            len(word) >= CONTENT_LETTERS and word not in common and word in words[place + 1 : place + 4]
            for place, word in enumerate(words)
        )

    return {
        f"{name} that repeat a content word within three words": trial.share(sum(map(repeats, texts)))
        for name, texts in [("lines", trial.texts), ("references", trial.references)]
    }


def unpaired_marks(trial: Trial) -> Figures:
    def is_paired(text: str) -> bool:
        has_even_quotes = sum(map(text.count, QUOTATION_MARKS)) % 2 == 0
        return has_even_quotes and all(
            text.count(opening) == text.count(closing) for opening, closing in BRACKETS
        )

    pairs = zip(trial.sources, trial.texts, strict=True)
    lines = sum(is_paired(source) and not is_paired(text) for source, text in pairs)
    return {"lines with an unpaired mark that the source lacks": trial.share(lines)}


def typography(trial: Trial) -> Figures:
    """A model's marks should be the commonest of its training targets."""
    patterns = {
        "spaces before : ; ? !": r"(?<=\w|`)[ \xa0\u202f]?(?=[:;?!](?:\s|$))",
        "apostrophes": r"(?<=\p{L})['’](?=\p{L})",
        "quotation marks": f"[{QUOTATION_MARKS}]",
    }
    prose = regex.sub(r"(`+).+?\1", "`", "\n".join(trial.texts))
    return {
        name: {ascii(mark): count for mark, count in Counter(regex.findall(pattern, prose)).most_common()}
        for name, pattern in patterns.items()
    }


def counts(trial: Trial) -> Figures:
    """On the lines whose reference, like the source, has a word after a count's placeholder."""
    before_word = regex.compile(COUNT + r"\s\p{L}{2}")
    lines = zip(trial.sources, trial.references, trial.texts, strict=True)
    if not (found := [line[1:] for line in lines if all(map(before_word.search, line[:2]))]):
        return {}
    references, texts = zip(*found, strict=True)
    return {
        "lines with a count": len(found),
        "of those, with a word after it": sum(bool(before_word.search(text)) for text in texts),
        "their chrF": round(CHRF().corpus_score(texts, [references]).score, 1),
    }


def negations(trial: Trial) -> Figures:
    """Only where the source and the reference agree on whether there is one, and it is not a free choice."""
    if not NEGATIONS.keys() >= set(trial.languages):
        return {}
    source, target = (regex.compile(NEGATIONS[language], regex.IGNORECASE) for language in trial.languages)
    lines = Counter(
        (bool(source.search(one)), bool(target.search(reference)), bool(target.search(text)))
        for one, reference, text in zip(trial.sources, trial.references, trial.texts, strict=True)
        if not EITHER_WAY.search(one)
    )
    return {
        "lines that drop a negation": trial.share(lines[True, True, False]),
        "lines that add a negation": trial.share(lines[False, False, True]),
    }


def confidence(trial: Trial) -> Figures:
    """On the lines that have words to translate. The worst are those with the lowest chrF."""
    metric, pairs = CHRF(), zip(trial.results, trial.references, strict=True)
    lines = [
        (one.confidence, metric.sentence_score(one.text, [its]).score) for one, its in pairs if one.pieces
    ]
    ranks = np.array(lines).T.argsort(axis=1, kind="stable").argsort(axis=1)
    doubted, worst = ranks < len(lines) / 5
    return {
        "rank correlation of confidence and chrF": round(statistics.correlation(*ranks.tolist()), 2),
        "share of the worst fifth in the least confident fifth": f"{doubted[worst].mean():.0%}",
    }


MEASURES: list[Callable[[Trial], Figures]] = [
    scores,
    invented_words,
    repeated_words,
    unpaired_marks,
    typography,
    counts,
    negations,
    confidence,
]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("corpus", help="the prefix of two text files")
    parser.add_argument("--train", nargs="+", required=True, help="the corpora that the model was trained on")
    parser.add_argument("--hunspell", metavar="DICTIONARY", help="check the invented words with this")
    parser.add_argument("--lines", type=int, help="use only so many")
    args = parser.parse_args(arguments)
    translator = nmt.Translator.load(args.model)
    languages = translator.source_lang, translator.target_lang
    sources, references = (
        Path(f"{args.corpus}.{language}").read_text("utf-8").removesuffix("\n").split("\n")[: args.lines]
        for language in languages
    )
    pairs = (pair for location in args.train for pair in read_pairs(Corpus(location), *languages))
    seen = Counter(word for _, target in pairs for word in words_of(target))
    trial = Trial(
        languages, sources, references, list(translator.translate_all(sources)), seen, args.hunspell
    )
    figures = {name: value for measure in MEASURES for name, value in measure(trial).items()}
    print(json.dumps(figures, indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
