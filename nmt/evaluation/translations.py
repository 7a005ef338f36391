"""Scoring translations: BLEU and chrF of one system, or a comparison of several."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from nmt.base.errors import NmtError
from nmt.base.lines import read_lines
from nmt.base.messages import progress, say
from nmt.base.results import Evaluation, LengthRange
from nmt.base.translation import Match
from nmt.base.workers import chunks_of
from nmt.corpora.readers.corpus import Corpus, corpus_files, read_pairs
from nmt.corpora.readers.request import context_of
from nmt.evaluation.translation_scores import (
    COLUMNS,
    Band,
    Score,
    TranslationScorer,
    bleu_by_length,
    bleu_by_likeness,
)
from nmt.search.search_options import SearchOptions
from nmt.text.languages import best_matches
from nmt.text.unit import Unit
from nmt.translation.members import members_of
from nmt.translation.translated_unit import TranslatedUnit
from nmt.translation.translator import Found, Translator

Loader = Callable[[str, str | None, str | None], Translator]  # from a name and two languages


@dataclass(frozen=True)
class Trial:
    """The test set, and how systems are tried on it. The fields are the flags of `nmt evaluate`."""

    test: Corpus
    search: SearchOptions
    source_lang: str | None = None
    target_lang: str | None = None
    tokenize: str | None = None
    confidence: bool = False
    by_length: bool = False
    on_inputs: Callable[[Iterable[Path | None]], object] = iter  # hears of the files, before the long work


@dataclass(frozen=True)
class Comparison:
    """The scores of translation systems, as `nmt evaluate` prints them."""

    names: Sequence[str]
    scores: Sequence[Sequence[Score]]
    twins: Sequence[int | None]  # the earlier system that has the same translations
    ways: dict[str, dict[str, Any]]  # how each model translated
    ranges: Sequence[LengthRange]
    bands: dict[str, list[Band]]  # of each model that has a memory

    def to_dict(self) -> dict[str, Any]:
        systems = list(map(self._fields, range(len(self.names))))
        return systems[0] if len(systems) == 1 else {"systems": systems}

    def as_text(self) -> str:
        if len(self.names) == 1:
            lines = [
                f"{one.name}|{one.signature} = {_value(one)} {one.details}".rstrip() for one in self.scores[0]
            ]
        else:
            header = ["System", *(cell for one in self.scores[0] for cell in (one.name, "p"))]
            lines = _table([header, *map(self._row, range(len(self.names)))])
            lines += ["", "± is a 95% interval. p is from the paired bootstrap, against the first system."]
            lines += [f"{one.name}|{one.signature}" for one in self.scores[0]]
        if self.ranges:
            rows = [
                [str(one), f"{one.lines:,}", *(f"{bleu:.2f}" for bleu in one.bleu)] for one in self.ranges
            ]
            lines += ["", "BLEU by source length", *_table([["Words", "Lines", *self.names], *rows])]
        for name, bands in self.bands.items():
            title = "BLEU by the likeness of the memory's match" + f": {name}" * (len(self.names) > 1)
            rows = [
                [one.likeness, f"{one.lines:,}", *(f"{bleu:.2f}" for bleu in one.bleu.values())]
                for one in bands
            ]
            lines += ["", title, *_table([["Likeness", "Lines", *COLUMNS.values()], *rows])]
        return "\n".join(lines)

    def _row(self, number: int) -> list[str]:
        cells = [self.names[number]]
        for score in self.scores[number]:
            cells += [_value(score), "" if score.p is None or self.twins[number] == 0 else f"{score.p:.3f}"]
        twin = self.twins[number]
        return cells if twin is None else [*cells, f"identical to {self.names[twin]}"]

    def _fields(self, number: int) -> dict[str, Any]:
        name, twin = self.names[number], self.twins[number]
        scores = {
            one.name: {"score": one.value, "signature": one.signature, "margin": one.margin, "p": one.p}
            for one in self.scores[number]
        }
        by_length = [one._asdict() | {"bleu": one.bleu[number]} for one in self.ranges]
        return scores | {
            "system": name,
            "identical_to": None if twin is None else self.names[twin],
            "translation": self.ways.get(name),
            "by_length": by_length or None,
            "by_likeness": [one._asdict() for one in self.bands.get(name, [])] or None,
        }


def _value(score: Score) -> str:
    return f"{score.value:.2f}" + ("" if score.margin is None else f" ± {score.margin:.2f}")


def _table(rows: list[list[str]]) -> list[str]:
    """The first row has the columns. Any further cell of another is a remark."""
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, [*widths[1:], 0])]).rstrip()
        for name, *cells in rows
    ]


class _Run(NamedTuple):
    outputs: list[str]
    matches: list[Match | None]
    way: dict[str, Any]  # how they were made


def score_translations(names: Sequence[str], load: Loader, trial: Trial) -> Evaluation:
    translators = _loaded([name for name in dict.fromkeys(names) if not _is_text(name)], load, trial)
    languages = _languages(trial, translators)
    trial.on_inputs(corpus_files(trial.test, *languages))
    pairs = list(read_pairs(trial.test, *languages))
    sources, references = [pair.source for pair in pairs], _composed([pair.target for pair in pairs])
    units = [Unit(pair.source, context=context_of(pair)) for pair in pairs]
    scorer = TranslationScorer(languages[1], trial.tokenize, references)
    outputs = {
        name: _read(Path(name), len(sources), trial)
        for name in dict.fromkeys(names)
        if name not in translators
    }
    ways, bands = {}, {}
    for name, translator in translators.items():
        outputs[name], matches, ways[name] = _translate(translator, units, trial)
        say(f"{name}: " * (len(names) > 1) + _described(ways[name]))
        if translator.memory:
            columns = {
                "source": sources,
                "match": [match.target if match else "" for match in matches],
                "model": _translate(translator.remembering([]), units, trial).outputs,
                "both": outputs[name],
            }
            texts = {column: _composed(own) for column, own in columns.items()}
            bands[name] = bleu_by_likeness(scorer, matches, texts, references)

    systems = [_composed(outputs[name]) for name in names]
    ranges = bleu_by_length(scorer, sources, systems, references) if trial.by_length else []
    resampled = trial.confidence or len(systems) > 1
    scores = scorer.compare(systems, references) if resampled else [scorer.report(systems[0], references)]
    twins = [systems.index(own) if own in systems[:number] else None for number, own in enumerate(systems)]
    table = Comparison(names, scores, twins, ways, ranges, bands)
    first = {one.name: one.value for one in scores[0]}
    return Evaluation(first, outputs[names[0]], table.as_text(), table.to_dict(), by_length=ranges)


def _loaded(names: list[str], load: Loader, trial: Trial) -> dict[str, Translator]:
    """A pretrained model has many languages, and takes those of the user's own."""
    source, target = trial.source_lang, trial.target_lang
    own = {name: load(name, source, target) for name in names if members_of(name).ours}
    if own:
        source, target = _languages(trial, own)
    return {name: own.get(name) or load(name, source, target) for name in names}


def _is_text(system: str) -> bool:
    """A file or a pipe of translations, and no model."""
    return Path(system).exists() and not Path(system).is_dir()


def _languages(trial: Trial, translators: dict[str, Translator]) -> tuple[str, str]:
    models = [(name, one.source_lang, one.target_lang) for name, one in translators.items()]
    _, source, target = models[0] if models else (None, None, None)
    source, target = trial.source_lang or source, trial.target_lang or target
    if not (source and target):
        raise NmtError("Files of translations do not say their languages. Give -s and -t, as in: -s en -t de")
    for name, *own in models:
        if not all(best_matches(code, [known]) for code, known in zip((source, target), own, strict=True)):
            raise NmtError(f"{name} translates {' to '.join(own)}, not {source} to {target}. Leave it out.")
    return source, target


def _read(path: Path, count: int, trial: Trial) -> list[str]:
    lines = list(read_lines(path, trial.test.encoding))
    while len(lines) > count and not lines[-1].strip():
        lines.pop()
    if len(lines) != count:
        raise NmtError(
            f"{path} has {len(lines):,} lines, and {trial.test.location} has {count:,} pairs. "
            "Give one translation for each."
        )
    return lines


def _without_sentences(_: Translator, found: Found) -> list[TranslatedUnit]:
    return [best._replace(sentences=[]) for best, *_ in found]


def _translate(translator: Translator, sources: Sequence[Unit], trial: Trial) -> _Run:
    search, text, outputs, matches, flagged = trial.search, translator.text, [], [], 0
    chunks = translator.stream(chunks_of(sources, translator.chunk_lines), search, _without_sentences)
    with progress("Translating", "lines", len(sources)) as advance:
        for best in chain.from_iterable(chunks):
            outputs.append(best.text.replace("\n", " "))  # a cell's line break would shift the saved lines
            matches.append(best.match)
            flagged += bool(best.warnings)
            advance(1)
    way = {
        "beam": search.beam,
        "split": text.split,
        "glossary": text.glossary and text.glossary.name,
        "memory": translator.memory.names if translator.memory else [],
        "protect": list(text.protect),
        "unprotect": list(text.unprotect),
        "lines": len(sources),
        "flagged": flagged,
    }
    return _Run(outputs, matches, way)


def _composed(texts: Sequence[str]) -> tuple[str, ...]:
    """A model writes composed accents, so a text that was saved with decomposed ones must match them."""
    return tuple(unicodedata.normalize("NFC", text).strip() for text in texts)


def _described(way: dict[str, Any]) -> str:
    choices = [f"beam {way['beam']}", f"sentence splitting {'on' if way['split'] else 'off'}"]
    choices += [f"glossary {way['glossary']}"] if way["glossary"] else []
    choices += [f"--{flag} {value}" for flag in ("memory", "protect", "unprotect") for value in way[flag]]
    return (
        f"Translated with {', '.join(choices)}. {way['flagged']:,} of {way['lines']:,} lines have a warning."
    )
