"""`nmt evaluate` for translation: BLEU and chrF of one system, or a comparison of several."""

import argparse
import unicodedata
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt.cli.corpus_options import corpus_from
from nmt.cli.decoding_options import search_options_from, translator_from
from nmt.cli.score_tables import Evaluation
from nmt.cli.streams import output_stream
from nmt.errors import NmtError
from nmt.evaluation.by_length import bleu_by_length
from nmt.evaluation.translation_scores import TranslationScorer
from nmt.formats.corpus import corpus_files, read_pairs
from nmt.formats.lines import read_lines
from nmt.system.messages import progress, warn

if TYPE_CHECKING:
    from nmt.translation.translator import Translator


def evaluate_translations(args: argparse.Namespace) -> None:
    if args.output and len(args.systems) > 1:
        raise NmtError("-o saves one system's translations. Leave it out, or evaluate that system alone.")
    if args.plot:
        from nmt.plots.figures import require_format, save_figure
        from nmt.plots.length_figure import draw_bleu_by_length

        require_format(args.plot)
    names = list(dict.fromkeys(args.systems))
    translators = {name: translator_from(args, name) for name in names if not _is_text(name)}
    corpus, languages = corpus_from(args.test, args), _languages(args, translators)
    scorer = TranslationScorer(languages[1], args.tokenize)
    sources, references = zip(*read_pairs(corpus, *languages), strict=True)
    outputs = {name: _read(Path(name), len(sources), args) for name in names if name not in translators}

    ways = {}
    saving = output_stream(args.output, *corpus_files(corpus, *languages)) if args.output else nullcontext()
    with saving as output:
        for name, translator in translators.items():
            outputs[name], ways[name] = _translate(translator, sources, args)
            if not args.json:
                warn(f"{name}: " * (len(names) > 1) + _described(ways[name]))
        if output:
            output.writelines(f"{text}\n" for text in outputs[names[0]])

    systems, references = [_composed(outputs[name]) for name in args.systems], _composed(references)
    ranges = bleu_by_length(scorer, sources, systems, references) if args.by_length or args.plot else []
    resampled = args.confidence or len(systems) > 1
    scores = scorer.compare(systems, references) if resampled else [scorer.report(systems[0], references)]
    twins = [systems.index(own) if own in systems[:number] else None for number, own in enumerate(systems)]
    evaluation = Evaluation(args.systems, scores, twins, ways, ranges)
    print(evaluation.as_json() if args.json else evaluation.as_text())
    if args.plot:
        save_figure(draw_bleu_by_length(args.systems, ranges), args.plot)


def _is_text(system: str) -> bool:
    """A file or a pipe of translations, and no model."""
    return Path(system).exists() and not Path(system).is_dir()


def _languages(args: argparse.Namespace, translators: "dict[str, Translator]") -> tuple[str, str]:
    models = [(name, one.source_lang, one.target_lang) for name, one in translators.items()]
    _, source, target = models[0] if models else (None, None, None)
    source, target = args.source_lang or source, args.target_lang or target
    if not (source and target):
        raise NmtError("Files of translations do not say their languages. Give -s and -t, as in: -s en -t de")
    for name, *own in models:
        if own != [source, target]:
            raise NmtError(f"{name} translates {' to '.join(own)}, not {source} to {target}. Leave it out.")
    return source, target


def _read(path: Path, count: int, args: argparse.Namespace) -> list[str]:
    lines = list(read_lines(path, args.encoding))
    while len(lines) > count and not lines[-1].strip():
        lines.pop()
    if len(lines) != count:
        raise NmtError(
            f"{path} has {len(lines):,} lines, and {args.test} has {count:,} pairs. "
            "Give one translation for each."
        )
    return lines


def _translate(
    translator: "Translator", sources: Sequence[str], args: argparse.Namespace
) -> tuple[list[str], dict[str, Any]]:
    """The translations, and how they were made."""
    options, texts, flagged = search_options_from(args), [], 0
    with progress("Translating", "lines", len(sources)) as advance:
        for best in translator.translate_all(
            sources, beam=options.beam, length_penalty=options.length_penalty
        ):
            texts.append(best.text.replace("\n", " "))  # a cell's line break would shift the saved lines
            flagged += bool(best.warnings)
            advance(1)
    return texts, {
        "beam": args.beam,
        "split": not args.no_split,
        "glossary": args.glossary and str(args.glossary),
        "protect": args.protect,
        "unprotect": args.unprotect,
        "lines": len(sources),
        "flagged": flagged,
    }


def _composed(texts: Sequence[str]) -> tuple[str, ...]:
    """A model writes composed accents, so a text that was saved with decomposed ones must match them."""
    return tuple(unicodedata.normalize("NFC", text).strip() for text in texts)


def _described(way: dict[str, Any]) -> str:
    choices = [f"beam {way['beam']}", f"sentence splitting {'on' if way['split'] else 'off'}"]
    choices += [f"glossary {way['glossary']}"] if way["glossary"] else []
    choices += [f"--{flag} {value}" for flag in ("protect", "unprotect") for value in way[flag]]
    return (
        f"Translated with {', '.join(choices)}. {way['flagged']:,} of {way['lines']:,} lines have a warning."
    )
