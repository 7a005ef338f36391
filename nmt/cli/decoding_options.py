"""The flags of the commands that run a model, and the models that they ask for."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from nmt.cli.start_up import quick_start
from nmt.text.options import CLASSES, TextOptions

if TYPE_CHECKING:
    from nmt.corpora.readers.corpus import Corpus
    from nmt.search.search_options import SearchOptions
    from nmt.store.folder import StoredModel
    from nmt.tasks.captions.captioner import Captioner
    from nmt.tasks.classes.classifier import Classifier
    from nmt.text.glossary import Glossary
    from nmt.translation.translator import Translator

MODELS_HELP = "the --out folder of nmt train, or several joined by commas for an ensemble"


def add_text_options(parser: argparse.ArgumentParser) -> None:
    """How lines are cut, what is kept from the model, and what it is given to follow."""
    group = parser.add_argument_group("text")
    group.add_argument(
        "--glossary", type=Path, metavar="FILE", help="terms and their translations, TSV or CSV"
    )
    group.add_argument("--glossary-encoding", metavar="NAME", help="the glossary's encoding (default: UTF-8)")
    group.add_argument(
        "--memory",
        action="append",
        default=[],
        metavar="CORPUS",
        help="translations to reuse and to follow; may be repeated, and a later one wins",
    )
    group.add_argument("--inflect", action="store_true", help="let the model change the ending of a term")
    group.add_argument("--no-split", action="store_true", help="take each line for one sentence")
    group.add_argument(
        "--protect",
        action="append",
        default=[],
        metavar="REGEX",
        help="also copy what matches; may be repeated",
    )
    group.add_argument(
        "--unprotect",
        action="append",
        default=[],
        metavar="CLASS",
        help=f"leave a class to the model; may be repeated: {', '.join(CLASSES)}",
    )


def text_options_from(args: argparse.Namespace, model: "StoredModel") -> TextOptions:
    glossary = None if args.glossary is None else glossary_from(args, model.source_lang, model.target_lang)
    classes = [name.strip() for names in args.unprotect for name in names.split(",")]
    return TextOptions(not args.no_split, glossary, args.protect, classes, args.inflect)


def glossary_from(args: argparse.Namespace, source_lang: str, target_lang: str) -> "Glossary":
    from nmt.base.encodings import own_encoding
    from nmt.corpora.readers.glossary_file import read_glossary

    encoding = own_encoding(args.glossary, args.encoding) or args.glossary_encoding
    return read_glossary(args.glossary, source_lang, target_lang, encoding)


def add_direction_options(parser: "argparse._ActionsContainer") -> None:
    for short, side, word in ("-s", "source", "from"), ("-t", "target", "into"):
        parser.add_argument(
            short,
            f"--{side}-lang",
            metavar="CODE",
            help=f"the language to translate {word} (default: the model's)",
        )


def add_decoding_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("decoding")
    group.add_argument("--beam", type=int, default=5, metavar="K", help="1 is greedy (default: 5)")
    group.add_argument(
        "--length-penalty",
        type=float,
        metavar="A",
        help="a text scores log-probability / length^A; higher gives longer ones (default: the model's)",
    )
    add_device_options(group)
    group.add_argument(
        "--precision",
        choices=["auto", "float32"],
        default="auto",
        help="auto uses tuned int8 kernels on a CPU; float32 is plain PyTorch (default: auto)",
    )


def add_device_options(group: "argparse._ActionsContainer") -> None:
    group.add_argument("--device", choices=["cpu", "cuda", "mps"], help="default: cuda if present, or cpu")
    group.add_argument("--threads", type=int, metavar="N", help="CPU threads (default: one for each core)")


def add_network_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--network", metavar="ID", help="where the model's pretrained network is, if it has moved"
    )


def captioner_from(args: argparse.Namespace, location: str) -> "Captioner":
    with quick_start():
        from nmt.tasks.captions.captioner import Captioner

        return Captioner.load(
            location,
            device=args.device,
            threads=args.threads,
            precision=args.precision,
            network=args.network,
        )


def classifier_from(args: argparse.Namespace, location: str) -> "Classifier":
    with quick_start():
        from nmt.tasks.classes.classifier import Classifier

        return Classifier.load(location, device=args.device, threads=args.threads, network=args.network)


def translator_from(args: argparse.Namespace, location: str) -> "Translator":
    """With the flags of `add_text_options`, if the command has them."""
    with quick_start():
        from nmt.backends.decoding import Decoding
        from nmt.store.ensembles import load_ensemble
        from nmt.translation.translator import Translator

        model = load_ensemble(location, args.source_lang, args.target_lang)
        text = text_options_from(args, model) if "glossary" in args else None
        translator = Translator(Decoding(model, args.device, args.threads, args.precision), text)
    if not vars(args).get("memory"):
        return translator
    return translator.remembering([memory_from(args, location) for location in args.memory])


def memory_from(args: argparse.Namespace, location: str) -> "Corpus":
    from nmt.base.encodings import as_choices
    from nmt.corpora.readers.corpus import Corpus

    own_encodings = [choice for choice in as_choices(args.encoding) if "=" in choice]  # others are the text's
    return Corpus(location, None, own_encodings)


def search_options_from(args: argparse.Namespace, n_best: int = 1) -> "SearchOptions":
    from nmt.search.search_options import SearchOptions

    return SearchOptions(args.beam, n_best, args.length_penalty)
