"""`nmt plot`: a figure, a folder of figures, a report, or the numbers behind them."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from nmt.base.errors import NmtError
from nmt.base.messages import progress, report_skipped, say, warn
from nmt.cli.alignment_options import add_alignment_options, gold_from
from nmt.cli.corpus_options import Languages, add_corpus_options, add_language_options, pairs_from
from nmt.cli.decoding_options import (
    MODELS_HELP,
    add_decoding_options,
    add_text_options,
    search_options_from,
    translator_from,
)
from nmt.cli.guard import add_overwrite_option, guard_outputs, warn_of_leftovers

if TYPE_CHECKING:
    from nmt.plots.entry import AnyEntry
    from nmt.plots.weights import Level
    from nmt.translation.translator import Translator

FIGURE_FORMATS = ("png", "svg", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODELS_HELP)
    parser.add_argument("sentence", nargs="?", metavar="SENTENCE", help="one source sentence")
    parser.add_argument("--target", metavar="TEXT", help="its translation (default: the model's own)")
    parser.add_argument("--input", type=Path, metavar="FILE", help="a sentence on each line; - is stdin")
    parser.add_argument("--pairs", metavar="CORPUS", help="sentences with their translations")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="PATH",
        help="a figure (.png, .svg, .pdf), a folder of figures, a report (.html) or the weights (.json)",
    )
    parser.add_argument("--format", choices=FIGURE_FORMATS, help="of a folder's figures (default: png)")
    parser.add_argument(
        "--show",
        choices=("attention", "scores", "links"),
        default="attention",
        help="the weights, the scores before softmax, or word links over the weights (default: attention)",
    )
    parser.add_argument("--pieces", action="store_true", help="label the model's pieces instead of words")
    add_language_options(parser)
    add_alignment_options(parser)
    add_overwrite_option(parser)
    add_corpus_options(parser)
    add_text_options(parser)
    add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    _check_input(args)
    kind, output = _kind_of_output(args), Path(args.output)

    from nmt.plots.export import save_weights
    from nmt.plots.report import save_report
    from nmt.store.folder import is_word_model

    left_out: list[str] = []
    if is_word_model(args.model):
        entries, languages = _link_entries(args, left_out)
    else:
        translator = translator_from(args, args.model)
        translator.model.require_attention()
        entries = _entries(args, translator, args.show == "links" or kind in ("html", "json"), left_out)
        languages = translator.source_lang, translator.target_lang
    if kind == "html":
        title = f"{output.stem}: {languages[0]} → {languages[1]}" if all(languages) else output.stem
        unit: Level = "pieces" if args.pieces else "words"
        save_report(entries, output, title, args.show, unit, left_out, args.overwrite)
    elif kind == "json":
        save_weights(entries, output, args.overwrite)
    elif kind == "folder":
        written = []
        for entry in entries:
            written.append(output / f"{entry.number:04}.{args.format or 'png'}")
            _save_figure(entry, written[-1], args)
        warn_of_leftovers(output, (f"{'[0-9]' * 4}*.{ending}" for ending in FIGURE_FORMATS), written)
    else:
        entry = next(entries)
        if next(entries, None):
            raise NmtError(
                f"{output} can hold only one sentence. Give -o a folder, or a name ending in .html."
            )
        _save_figure(entry, output, args)
    say(f"Wrote {output}")


def _check_input(args: argparse.Namespace) -> None:
    if sum(given is not None for given in (args.sentence, args.input, args.pairs)) != 1:
        raise NmtError("Give one thing to draw: a sentence in quotes, --input FILE or --pairs CORPUS.")
    if args.target is not None and args.sentence is None:
        raise NmtError("--target goes with one sentence. For a file of given translations, use --pairs.")
    if args.gold and args.target is None and args.pairs is None:
        raise NmtError("--gold links belong to given translations. Give those with --pairs or --target.")
    try:
        f"{args.sentence}{args.target}".encode()
    except UnicodeError as error:
        raise NmtError(
            "The text is not valid UTF-8. Put it in a file, for --input and --encoding."
        ) from error


def _kind_of_output(args: argparse.Namespace) -> str:
    output = Path(args.output)
    suffix = output.suffix.lower().removeprefix(".")
    is_bare_name = not suffix and args.sentence is None and args.output != "-"
    if is_bare_name or args.output.endswith(("/", "\\")) or output.is_dir():
        if output.is_file():
            raise NmtError(f"{output} is a file, and a folder is needed. Give -o another name.")
        return "folder"
    if suffix not in (*FIGURE_FORMATS, "html", "json"):
        raise NmtError(
            f"Cannot tell what to write from the name {output}. "
            "End it with .png, .svg, .pdf, .html or .json, or with / for a folder."
        )
    if args.format not in (None, suffix):
        raise NmtError(f"--format {args.format} is for a folder, and {output} is a file. Leave --format out.")
    return suffix


def _entries(
    args: argparse.Namespace, translator: "Translator", with_links: bool, left_out: list[str]
) -> Iterator["AnyEntry"]:
    from nmt.cli.streams import input_chunks
    from nmt.plots.entry_maker import CHUNK, EntryMaker
    from nmt.store.ensembles import load_reverse

    reverse = load_reverse(args.reverse, translator.model) if args.reverse else None
    maker = EntryMaker(translator, args.method if with_links else None, reverse, args.tokenized)
    skipped: Counter[str] = Counter()
    inputs: list[Path] = []
    if args.pairs is not None:
        pairs, _, inputs = pairs_from(args, (translator.source_lang, translator.target_lang), skipped)
        results = maker.of_pairs(pairs, gold_from(args))
    elif args.target is not None:
        results = maker.of_pairs([(args.sentence, args.target)], gold_from(args))
    else:
        chunks = input_chunks(args.input, args.encoding, CHUNK) if args.input else [[args.sentence]]
        results = maker.of_lines(chain.from_iterable(chunks), search_options_from(args))

    guard_outputs(args, *inputs)
    return _drawable(results, args, skipped, left_out)


def _link_entries(args: argparse.Namespace, left_out: list[str]) -> tuple[Iterator["AnyEntry"], Languages]:
    from nmt.alignment.word_model.hmm_file import load_word_model
    from nmt.plots.entry_maker import link_entries

    if args.pairs is None and args.target is None:
        raise NmtError(f"{args.model} is a word model, which cannot translate. Give --pairs, or --target.")
    if args.reverse or args.pieces or args.show == "scores":
        raise NmtError(f"{args.model} is a word model. Leave out --reverse, --pieces and --show scores.")
    if args.memory:
        raise NmtError(f"{args.model} is a word model, which cannot translate. Leave out --memory.")
    model = load_word_model(args.model)
    skipped: Counter[str] = Counter()
    pairs: Iterable[tuple[str, str]] = [(args.sentence, args.target)]
    languages, inputs = (model.source_lang, model.target_lang), list[Path]()
    if args.pairs is not None:
        pairs, languages, inputs = pairs_from(args, languages, skipped)
    guard_outputs(args, *inputs)
    results = link_entries(model.hmm, pairs, args.tokenized, args.method, gold_from(args))
    return _drawable(results, args, skipped, left_out), languages


def _drawable(
    results: Iterable["AnyEntry | NmtError | None"],
    args: argparse.Namespace,
    skipped: Counter[str],
    left_out: list[str],
) -> Iterator["AnyEntry"]:
    """In a file, one sentence that cannot be drawn does not stop the others. `left_out` gets the reasons."""
    drawn, noun = 0, "Line" if args.input else "Pair"
    with progress("Drawing", "sentences") as advance:
        for number, result in enumerate(results, start=1):
            if isinstance(result, NmtError):
                if args.sentence is not None:
                    raise result
                left_out.append(f"{noun} {number} is left out. {result}")
                warn(left_out[-1])
            elif result is None:
                left_out.append(f"{noun} {number} is blank.")
            else:
                yield result
                drawn += 1
            advance(1)
    report_skipped(skipped)
    left_out += [f"Skipped {count:,} in the corpus: {reason}." for reason, count in skipped.items() if count]
    if not drawn:
        raise NmtError(f"{args.input or args.pairs or 'The text'} holds nothing to draw. Give a sentence.")


def _save_figure(entry: "AnyEntry", path: Path, args: argparse.Namespace) -> None:
    from nmt.plots.entry import LinkEntry
    from nmt.plots.heatmap import heatmap_of, link_heatmap, save_heatmap

    if isinstance(entry, LinkEntry):
        save_heatmap(link_heatmap(entry), path, args.overwrite)
        return
    heatmap = heatmap_of(
        entry.inspection,
        "scores" if args.show == "scores" else "attention",
        "pieces" if args.pieces else "words",
        entry.alignment.word_pairs if entry.alignment else (),
        entry.gold,
        entry.tokenized,
    )
    save_heatmap(heatmap, path, args.overwrite)
