"""The flags of every command that reads a corpus."""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nmt.base.errors import NmtError

if TYPE_CHECKING:
    from nmt.corpora.readers.corpus import Corpus
    from nmt.corpora.readers.request import Pair

Languages = tuple[str | None, str | None]


class GivenPairs(NamedTuple):
    pairs: Iterator["Pair"]
    languages: Languages
    files: list[Path]


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=_two_columns,
        metavar="SOURCE,TARGET",
        help="the two columns of a table, by name or by number from 1 (default: found by language code)",
    )
    add_encoding_option(parser)


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        action="append",
        metavar="[FILE=]NAME",
        help="the text's encoding, or that of one file; may be repeated (default: UTF-8)",
    )


def corpus_from(location: str, args: argparse.Namespace) -> "Corpus":
    from nmt.corpora.readers.corpus import Corpus

    return Corpus(str(location), args.columns, args.encoding)


def _two_columns(text: str) -> tuple[str, str]:
    names = [name.strip() for name in text.split(",")]
    if len(names) != 2 or not all(names) or names[0] == names[1]:
        raise argparse.ArgumentTypeError(f"give two different columns, such as src,ref or 2,3, not {text!r}")
    return names[0], names[1]


def add_language_options(
    parser: argparse.ArgumentParser, default: str = "the model's; source ||| target needs none"
) -> None:
    where = f"(default: {default})"
    parser.add_argument("-s", "--source-lang", metavar="CODE", help=f"the source language {where}")
    parser.add_argument("-t", "--target-lang", metavar="CODE", help=f"the target language {where}")


def pairs_from(args: argparse.Namespace, of_model: Languages, skipped: Counter[str]) -> GivenPairs:
    from nmt.corpora.readers.corpus import corpus_files, read_pairs

    source, target = languages = _languages(args, of_model)
    corpus = corpus_from(args.pairs, args)
    names = source or "source", target or "target"

    def read() -> Iterator["Pair"]:
        with _asking_for(languages):
            yield from read_pairs(corpus, *names, skipped)

    with _asking_for(languages):
        return GivenPairs(read(), languages, corpus_files(corpus, *names))


def _languages(args: argparse.Namespace, of_model: Languages) -> Languages:
    from nmt.text.languages import best_matches

    given = args.source_lang or of_model[0], args.target_lang or of_model[1]
    if any(given) and not all(given):
        raise NmtError("-s and -t go together. Give both languages, or neither.")
    if any(
        code and known and not best_matches(code, [known])
        for code, known in zip(given, of_model, strict=True)
    ):
        raise NmtError(
            f"{args.model} links {of_model[0]} to {of_model[1]}, not {given[0]} to {given[1]}. "
            "Leave out -s and -t, or use another model."
        )
    return given


@contextmanager
def _asking_for(languages: Languages) -> Iterator[None]:
    try:
        yield
    except NmtError as error:
        if all(languages) or "-s and -t" in str(error):
            raise
        raise NmtError(f"{error} If the corpus names its sides by language, give -s and -t.") from error
