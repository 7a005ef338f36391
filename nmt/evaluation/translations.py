"""Scoring translations: BLEU and chrF of one system, or a comparison of several."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from nmt.errors import NmtError
from nmt.evaluation.by_length import bleu_by_length
from nmt.evaluation.by_likeness import bleu_by_likeness
from nmt.evaluation.comparison import Comparison
from nmt.evaluation.translation_scores import TranslationScorer
from nmt.evaluation.trial import Trial
from nmt.formats.corpus import corpus_files, read_pairs
from nmt.formats.lines import read_lines
from nmt.formats.request import context_of
from nmt.system.messages import progress, say
from nmt.system.workers import chunks_of
from nmt.text.languages import best_matches
from nmt.text.unit import Unit
from nmt.translation.translator import CHUNK_LINES, Translator
from nmt.values.evaluation import Evaluation
from nmt.values.translation import Match


class _Run(NamedTuple):
    outputs: list[str]
    matches: list[Match | None]
    way: dict[str, Any]  # how they were made


def score(names: Sequence[str], load: Callable[[str], Translator], trial: Trial) -> Evaluation:
    translators = {name: load(name) for name in dict.fromkeys(names) if not _is_text(name)}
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


def _translate(translator: Translator, sources: Sequence[Unit], trial: Trial) -> _Run:
    search, text, outputs, matches, flagged = trial.search, translator.text, [], [], 0
    chunks = translator.stream(chunks_of(sources, CHUNK_LINES), search)
    with progress("Translating", "lines", len(sources)) as advance:
        for best, *_ in chain.from_iterable(chunks):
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
