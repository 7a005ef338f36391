"""Measure what docs/documents.md promises, with an English-German model and a seeded choice of edits.

python benchmarks/check_documents.py MODEL --corpus multi30k/val --strings tutorial.po app.xliff
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple
from xml.etree import ElementTree

from nmt.backends.decoding import Decoding
from nmt.base.translation import Translation
from nmt.corpora.readers.corpus import Corpus, read_pairs
from nmt.corpora.readers.request import Pair
from nmt.evaluation.translation_scores import TranslationScorer
from nmt.search.search_options import SearchOptions
from nmt.store.folder import load_model
from nmt.text.glossary import Glossary
from nmt.text.options import TextOptions
from nmt.translation.translator import Translator

TAGS = ["<b>", "<em>", '<a href="/x?a=1&amp;b=2">', '<span class="k" title="a > b">', '<g id="1">']
PROTECTED = [
    *("%s", "%(count)d", "%@", "%1$@", "{0}", "{name}", "${x}", "`a.b()`", ":class:`int`", "``x + 1``"),
    *("https://example.com/a?b=1", "kim@example.org", "Москва", "東京"),
]
NUMBERS = ["17", "250", "48", "365"]  # no separators, since the target language has its own
# Apart from the product's own patterns, so that a fault in those shows.
# Of a link with a label, only the target must stay.
IN_STRINGS = re.compile(
    r"<[^`<]+>`|(?::[\w:]+:)?(?:``.+?``|(?<!>)`[^`<]+`)|%(?:\d\$)?[@sd]|\{\w*\}|</?[a-z]+>|https?://[\w./]+\w"
)
UNMATCHED_ENTRIES = 10_000

Figures = dict[str, float]


class Word(NamedTuple):
    english: str
    kind: str
    german: str  # a pattern
    term: str


class Choice(NamedTuple):
    """A word that stands once in a source."""

    pair: Pair
    word: Word

    def replaced(self, text: str) -> str:
        return re.sub(whole(self.word.english), lambda match: text.replace("\0", match[0]), self.pair.source)


def whole(word: str) -> str:
    return rf"(?i)(?<![\w-]){re.escape(word)}(?![\w'-])"


def count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text, re.IGNORECASE))


def percent(values: Sequence[object]) -> float:
    return round(100 * sum(map(bool, values)) / max(1, len(values)), 1)


def is_well_formed(text: str) -> bool:
    try:
        ElementTree.fromstring(f"<line>{text}</line>")
    except ElementTree.ParseError:
        return False
    return True


class Check:
    def __init__(self, folder: str, pairs: list[Pair], seed: int, repeats: int) -> None:
        self.model, self.pairs, self.seed, self.repeats = load_model(folder), pairs, seed, repeats
        rows = Path(__file__).with_name("document_words.tsv").read_text(encoding="utf-8").splitlines()
        self.words = [Word(*row.split("\t")) for row in rows if not row.startswith("#")]
        self.translator, self.scorer = self.with_terms([]), TranslationScorer("de")
        self.sources = [pair.source for pair in pairs]
        self.plain = {one.source: one.text for one in self.translate(self.sources)}

    def with_terms(self, entries: list[tuple[str, str]]) -> Translator:
        return Translator(
            Decoding(self.model, "cpu", 1), TextOptions(glossary=Glossary(entries) if entries else None)
        )

    def translate(self, lines: list[str]) -> list[Translation]:
        return list(self.translator.translate_all(lines))

    def choose(self, kinds: Sequence[str]) -> list[Choice]:
        random, choices = Random(self.seed), []
        for pair in self.pairs:
            words = [w for w in self.words if w.kind in kinds and count(whole(w.english), pair.source) == 1]
            if words:
                choices.append(Choice(pair, random.choice(words)))
        return choices

    def time_ratio(self, work: Callable[[], object], baseline: Callable[[], object]) -> float:
        """The least processor time of each, from runs in turn."""
        times: list[list[float]] = [[], []]
        for _ in range(self.repeats):
            for own, function in zip(times, (work, baseline), strict=True):
                started = time.process_time()
                function()
                own.append(time.process_time() - started)
        return round(min(times[0]) / min(times[1]), 3)

    def plain_text(self) -> Figures:
        tokenizer, references = self.model.tokenizer, [pair.target for pair in self.pairs]
        decoding = Decoding(self.model, "cpu", 1)

        def bare() -> object:
            found = decoding.search(tokenizer.encode(self.sources), SearchOptions())
            return [tokenizer.decode(best.pieces) for best, *_ in found]

        results = self.translate(self.sources)
        return {
            "lines": len(results),
            "BLEU": round(self.scorer.bleu([one.text for one in results], references), 2),
            "time / the bare search's": self.time_ratio(lambda: self.translate(self.sources), bare),
            "flagged %": percent([one.warnings for one in results]),
        }

    def tags(self) -> Figures:
        """One word of each line is tagged, and a random run of words around it as well."""
        random, choices, lines = Random(self.seed), self.choose(["noun", "adjective", "number", "verb"]), []
        tags = [random.choice(TAGS) for _ in choices]
        for choice in choices:
            words = choice.replaced("\1\0\2").replace("&", "&amp;").split()
            tagged = next(index for index, word in enumerate(words) if "\1" in word)
            first, last = random.randint(0, tagged), random.randint(tagged, len(words) - 1)
            words[first] = "<u>" + words[first]
            words[last] += "</u>"
            lines.append(" ".join(words))
        closings = ["</" + re.split("[ >]", tag[1:])[0] + ">" for tag in tags]
        lines = [
            line.replace("\1", a).replace("\2", b) for line, a, b in zip(lines, tags, closings, strict=True)
        ]
        texts = [one.text for one in self.translate(lines)]
        inside = [
            text.partition(a)[2].partition(b)[0] for text, a, b in zip(texts, tags, closings, strict=True)
        ]
        landed = [count(choice.word.german, text) for choice, text in zip(choices, inside, strict=True)]
        is_there = [count(choice.word.german, text) for choice, text in zip(choices, texts, strict=True)]
        return {
            "lines": len(lines),
            "present and well formed %": percent(
                [
                    is_well_formed(t) and t.count(a) == t.count("<u>") == 1
                    for t, a in zip(texts, tags, strict=True)
                ]
            ),
            "around the word %": percent(landed),
            "around that word alone %": percent(
                [n and " " not in t for n, t in zip(landed, inside, strict=True)]
            ),
            "the translation has the word %": percent(is_there),
        }

    def protected(self, kind: str, spans: list[str]) -> Figures:
        """Protected text takes the place of a word. It should stand where that word's translation stood."""
        random, choices = Random(self.seed), self.choose([kind])
        chosen = [random.choice(spans) for _ in choices]
        results = self.translate(
            [choice.replaced(span) for choice, span in zip(choices, chosen, strict=True)]
        )
        in_place = []
        for choice, span, result in zip(choices, chosen, results, strict=True):
            before = re.sub(rf"(?i)\w*(?:{choice.word.german})\w*", "\0", self.plain[choice.pair.source])
            if before.count("\0") == 1:
                in_place.append(_neighbours(before) & _neighbours(result.text.replace(span, "\0")))
        return {
            "lines": len(results),
            "present once %": percent(
                [r.text.count(span) == 1 for r, span in zip(results, chosen, strict=True)]
            ),
            "beside the same word %": percent(in_place),
            "flagged %": percent([one.warnings for one in results]),
        }

    def terms(self) -> Figures:
        choices = self.choose(["noun", "adjective", "number", "verb"])
        present, replaced, flagged, texts, expected = [], [], [], [], []
        for word in self.words:
            sources = [choice.pair.source for choice in choices if choice.word == word]
            for result in self.with_terms([(word.english, word.term)]).translate_all(sources):
                plain, rest = self.plain[result.source], re.sub(f"(?i){word.term}", "", result.text, count=1)
                present.append(count(whole(word.term), result.text) >= 1)
                flagged.append(result.warnings)
                if count(word.german, plain) == 1:
                    replaced.append(not count(word.german, rest))
                    texts.append(result.text.lower())
                    expected.append(re.sub(rf"(?i)\w*(?:{word.german})\w*", word.term, plain).lower())
        return {
            "lines": len(present),
            "present %": percent(present),
            "the model's word is gone %": percent(replaced),
            "BLEU against the plain translation with the word swapped": round(
                self.scorer.bleu(texts, expected), 1
            ),
            "flagged %": percent(flagged),
        }

    def glossary_speed(self) -> Figures:
        """The unmatched entries begin with words of the corpus, so each line is really searched."""
        random, words = Random(self.seed), " ".join(self.sources).split()
        unmatched = [(f"{random.choice(words)} term{n}", f"Begriff{n}") for n in range(UNMATCHED_ENTRIES)]
        terms = [(word.english, word.term) for word in self.words if word.kind == "noun"]
        without, with_terms = self.with_terms(unmatched), self.with_terms(unmatched + terms)
        lines = [choice.pair.source for choice in self.choose(["noun"])]
        return {
            "time of lines without a term / plain": self.time_ratio(
                lambda: list(without.translate_all(self.sources)), lambda: self.translate(self.sources)
            ),
            "time of lines with terms / plain": self.time_ratio(
                lambda: list(with_terms.translate_all(lines)), lambda: self.translate(lines)
            ),
        }

    def strings(self, path: str, other_lang: str) -> Figures:
        sources = [pair.source for pair in read_pairs(Corpus(path), "en", other_lang)]
        results = self.translate([line for source in sources for line in source.split("\n")])
        kept = [
            result.text.count(span) == result.source.count(span)
            for result in results
            for span in Counter(IN_STRINGS.findall(result.source)).elements()
        ]
        return {
            "lines": len(results),
            "placeholders, code and tags": len(kept),
            "present %": percent(kept),
            "flagged %": percent([one.warnings for one in results]),
        }


def _neighbours(text: str) -> set[tuple[int, str]]:
    """The first three letters of the words on either side of NUL, since endings change with the noun."""
    before, _, after = text.lower().partition("\0")
    left, right = ["^", *re.findall(r"\w+", before)][-1], [*re.findall(r"\w+", after), "$"][0]
    return {(-1, left[:3]), (1, right[:3])}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--corpus", required=True, help="English-German validation pairs")
    parser.add_argument("--strings", nargs="*", default=[], help="PO or XLIFF files with English sources")
    parser.add_argument("--strings-lang", default="ko", help="their other language (default: ko)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=9, help="of each timing")
    args = parser.parse_args(arguments)
    check = Check(args.model, list(read_pairs(Corpus(args.corpus), "en", "de")), args.seed, args.repeats)
    figures = {
        "plain text": check.plain_text(),
        "tags": check.tags(),
        "protected text for a noun": check.protected("noun", PROTECTED),
        "digits for a numeral": check.protected("number", NUMBERS),
        "terms": check.terms(),
        "glossary speed": check.glossary_speed(),
        **{Path(path).name: check.strings(path, args.strings_lang) for path in args.strings},
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
