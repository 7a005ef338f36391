"""From the shared flags to the models, corpora and other files that they name.

The slow imports wait inside the functions, so that `--help` and a mistake in a flag are answered at once.
"""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nmt.alignment.gold import GoldFile
from nmt.base.encodings import as_choices, own_encoding
from nmt.base.errors import NmtError
from nmt.base.hardware import quick_start
from nmt.search.search_options import SearchOptions
from nmt.text.glossary import Glossary
from nmt.text.options import TextOptions

if TYPE_CHECKING:
    from nmt.corpora.readers.corpus import Corpus
    from nmt.plots.figures import Look
    from nmt.tasks.captions.captioner import Captioner
    from nmt.tasks.classes.classifier import Classifier
    from nmt.translation.translator import Translator

Languages = tuple[str | None, str | None]


class GivenPairs(NamedTuple):
    pairs: Iterator[tuple[str, str]]
    languages: Languages
    files: list[Path]


def translator_from(args: Namespace, location: str) -> "Translator":
    with quick_start():
        from nmt.translation.members import load_pipeline
        from nmt.translation.translator import Translator

        languages = args.source_lang, args.target_lang
        pipeline = load_pipeline(location, *languages, args.device, args.threads, args.precision)
        glossary = glossary_from(args, *pipeline.model.directions[0]) if args.glossary else None
        classes = [name.strip() for names in args.unprotect for name in names.split(",")]
        text = TextOptions(not args.no_split, glossary, args.protect, classes, args.inflect)
        translator = Translator(pipeline, text)
    return translator.remembering([memory_from(args, location) for location in args.memory] or None)


def captioner_from(args: Namespace, location: str) -> "Captioner":
    with quick_start():
        from nmt.tasks.captions.captioner import Captioner

        return Captioner.load(
            location, device=args.device, threads=args.threads, precision=args.precision, network=args.network
        )


def classifier_from(args: Namespace, location: str) -> "Classifier":
    with quick_start():
        from nmt.tasks.classes.classifier import Classifier

        return Classifier.load(location, device=args.device, threads=args.threads, network=args.network)


def search_options_from(args: Namespace, n_best: int = 1) -> SearchOptions:
    return SearchOptions(args.beam, n_best, args.length_penalty)


def look_from(args: Namespace) -> "Look":
    from nmt.plots.figures import Look

    width, height = [*(args.size or []), None, None][:2]
    return Look(width, height, args.cmap, args.style, not args.no_footnote)


def names_from(args: Namespace, folders: Sequence[str | Path]) -> list[str]:
    """What a figure calls the models: their labels, or as little of their paths as tells them apart."""
    if args.label and len(args.label) != len(folders):
        raise NmtError(f"Give one --label for each model, in order: {len(folders)}, not {len(args.label)}.")
    names = [",".join(Path(part).resolve().name for part in str(one).split(",")) for one in folders]
    return args.label or (names if len(set(names)) == len(names) else list(map(str, folders)))


def glossary_from(args: Namespace, source_lang: str, target_lang: str) -> Glossary:
    from nmt.corpora.readers.glossary_file import read_glossary

    encoding = own_encoding(args.glossary, args.encoding) or args.glossary_encoding
    return read_glossary(args.glossary, source_lang, target_lang, encoding)


def gold_from(args: Namespace) -> GoldFile | None:
    return GoldFile(args.gold, args.gold_base, own_encoding(args.gold, args.encoding)) if args.gold else None


def memory_from(args: Namespace, location: str) -> "Corpus":
    from nmt.corpora.readers.corpus import Corpus

    own_encodings = [choice for choice in as_choices(args.encoding) if "=" in choice]  # others are the text's
    return Corpus(location, None, own_encodings)


def corpus_from(args: Namespace, location: str) -> "Corpus":
    from nmt.corpora.readers.corpus import Corpus

    return Corpus(location, args.columns, args.encoding)


def pairs_from(args: Namespace, of_model: Languages, skipped: Counter[str]) -> GivenPairs:
    """`--pairs`, for the commands whose model may not know its languages."""
    from nmt.corpora.readers.corpus import corpus_files, read_pairs

    source, target = languages = _languages_of_pairs(args, of_model)
    corpus = corpus_from(args, args.pairs)
    names = source or "source", target or "target"

    def read() -> Iterator[tuple[str, str]]:
        with _asking_for(languages):
            yield from read_pairs(corpus, *names, skipped)

    with _asking_for(languages):
        return GivenPairs(read(), languages, corpus_files(corpus, *names))


def _languages_of_pairs(args: Namespace, of_model: Languages) -> Languages:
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
