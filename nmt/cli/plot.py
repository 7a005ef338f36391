"""`nmt plot`: a figure, a folder of figures, a report, or the numbers behind them."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from nmt.base.errors import NmtError
from nmt.base.lines import input_chunks
from nmt.base.messages import progress, report_skipped, say, warn
from nmt.cli import shared_flags
from nmt.cli.guard import guard_outputs, warn_of_leftovers
from nmt.cli.loaders import (
    Languages,
    gold_from,
    pairs_from,
    quick_start,
    search_options_from,
    translator_from,
)
from nmt.plots.entry import AnyEntry
from nmt.plots.export import save_weights
from nmt.plots.report import save_report
from nmt.plots.weights import Level

if TYPE_CHECKING:
    from nmt.plots.entry_maker import Results

FIGURE_FORMATS = ("png", "svg", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=shared_flags.MODELS_HELP)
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
    shared_flags.add_alignment(parser)
    shared_flags.add_overwrite(parser)
    shared_flags.add_corpus(parser)
    shared_flags.add_text(parser)
    shared_flags.add_decoding(parser)


def run(args: argparse.Namespace) -> None:
    _check_input(args)
    kind, output = _kind_of_output(args), Path(args.output)
    guard_outputs(args)
    unit: Level = "pieces" if args.pieces else "words"
    skipped: Counter[str] = Counter()
    left_out: list[str] = []
    results, languages = _results(args, args.show == "links" or kind in ("html", "json"), skipped)
    entries = _drawable(results, args, skipped, left_out)

    def save_figure(entry: AnyEntry, path: Path) -> None:
        from nmt.plots.heatmap import heatmap_of, save_heatmap  # only figures need Matplotlib

        save_heatmap(heatmap_of(entry, args.show, unit), path, args.overwrite)

    if kind == "html":
        title = f"{output.stem}: {languages[0]} → {languages[1]}" if all(languages) else output.stem
        save_report(entries, output, title, args.show, unit, left_out, args.overwrite)
    elif kind == "json":
        save_weights(entries, output, args.overwrite)
    elif kind == "folder":
        written = []
        for entry in entries:
            written.append(output / f"{entry.number:04}.{args.format or 'png'}")
            save_figure(entry, written[-1])
        warn_of_leftovers(output, (f"{'[0-9]' * 4}*.{ending}" for ending in FIGURE_FORMATS), written)
    else:
        entry = next(entries)
        if next(entries, None):
            raise NmtError(
                f"{output} can hold only one sentence. Give -o a folder, or a name ending in .html."
            )
        save_figure(entry, output)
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


def _results(
    args: argparse.Namespace, with_links: bool, skipped: Counter[str]
) -> tuple["Results", Languages]:
    """Of a word model or a network. They are worked out as they are read."""
    with quick_start():
        from nmt.alignment.word_model.hmm_file import load_word_model
        from nmt.plots.entry_maker import CHUNK, EntryMaker, link_entries
        from nmt.store.ensembles import load_reverse
        from nmt.store.folder import is_word_model

    if is_word_model(args.model):
        _check_word_model_flags(args)
        model = load_word_model(args.model)
        pairs, languages = _pairs(args, (model.source_lang, model.target_lang), skipped)
        return link_entries(model.hmm, pairs, args.tokenized, args.method, gold_from(args)), languages

    translator = translator_from(args, args.model)
    translator.model.require_attention()
    languages = translator.source_lang, translator.target_lang
    reverse = load_reverse(args.reverse, translator.model) if args.reverse else None
    maker = EntryMaker(translator, args.method if with_links else None, reverse, args.tokenized)
    if args.pairs is not None or args.target is not None:
        pairs, _ = _pairs(args, languages, skipped)
        return maker.of_pairs(pairs, gold_from(args)), languages
    chunks = input_chunks(args.input, args.encoding, CHUNK) if args.input else [[args.sentence]]
    return maker.of_lines(chain.from_iterable(chunks), search_options_from(args)), languages


def _check_word_model_flags(args: argparse.Namespace) -> None:
    if args.pairs is None and args.target is None:
        raise NmtError(f"{args.model} is a word model, which cannot translate. Give --pairs, or --target.")
    if args.reverse or args.pieces or args.show == "scores" or args.memory:
        raise NmtError(
            f"{args.model} is a word model. Leave out --reverse, --pieces, --show scores and --memory."
        )


def _pairs(
    args: argparse.Namespace, of_model: Languages, skipped: Counter[str]
) -> tuple[Iterable[tuple[str, str]], Languages]:
    if args.pairs is None:
        return [(args.sentence, args.target)], of_model
    pairs, languages, files = pairs_from(args, of_model, skipped)
    guard_outputs(args, *files)  # again, now that the corpus's files are known
    return pairs, languages


def _drawable(
    results: "Results", args: argparse.Namespace, skipped: Counter[str], left_out: list[str]
) -> Iterator[AnyEntry]:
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
