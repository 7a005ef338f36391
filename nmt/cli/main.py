"""The `nmt` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import errno
import os
import signal
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from nmt.base.errors import NmtError, not_installed
from nmt.base.workers import ending_signals

COMMANDS = {
    "demo": "train a small model on a synthetic corpus, and draw its attention",
    "split": "cut a corpus into training, validation and test files",
    "clean": "drop the pairs of a corpus that are misaligned, untranslated or in the wrong script",
    "train": "train a model",
    "translate": "translate a file or standard input",
    "serve": "translate for other programs over HTTP, and on a live page",
    "evaluate": "score a model on a test set, or compare several",
    "score": "give the log-probability of sentence pairs",
    "plot": "draw the attention as a figure or as a report",
    "history": "draw the learning curves of runs, or their attention as it was learnt",
    "align": "link the words of sentence pairs",
    "caption": "describe photos",
    "classify": "label clips of speech, or lines of text",
    "info": "describe a model",
    "export": "write a model to share: half the size, with a card, and with no path of this machine",
    "cache": "show the caches, or empty them",
}
RUN_NETWORKS = "train", "translate", "serve", "evaluate", "score", "plot", "align", "caption"


def main(arguments: Sequence[str] | None = None) -> None:
    started = time.monotonic()
    if arguments is None:
        # Results are UTF-8 lines whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]
        for number in ending_signals():  # as an exception, which removes any half-written file
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        try:
            args = _parse(sys.argv[1:] if arguments is None else list(arguments))
            args.started = started
            for file in args.imports:
                _import(file)
            args.run(args)
        finally:
            sys.stdout.flush()
    except NmtError as error:
        _fail(str(error))
    except ModuleNotFoundError as error:  # the install that only translates
        _fail(str(not_installed(str(error.name).split(".")[0])))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:  # the reader, such as `head`, has what it wants
        _drop_output()
        sys.exit(141)
    except OSError as error:
        if error.filename or error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            _fail(f"{error}. Check the path, and your right to use it.")
        _drop_output()
        _fail(f"Cannot write the results: {error.strerror}. Send them somewhere else.")


def _import(file: str) -> None:
    """Only the user can ask for code to be run. A model folder cannot."""
    if not os.path.isfile(file):  # noqa: PTH113
        raise NmtError(f"There is no file {file}. Give --import the Python file that defines your classes.")
    sys.path.append(os.path.dirname(file))  # noqa: PTH120 (for what it imports from beside it)
    try:
        import_module("runpy").run_path(file)
    except ModuleNotFoundError as error:
        raise NmtError(f"{file} imports {error.name}, which is not found. Install it.") from error


def _fail(message: str) -> NoReturn:
    print(f"nmt: {message}", file=sys.stderr)
    sys.exit(2)


def _drop_output() -> None:
    """Python would otherwise try again to write it, as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="nmt",
        description="Train a translation model, translate with it, and look at its attention.",
        epilog="nmt COMMAND --help describes a command.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if not arguments or arguments[0] not in COMMANDS:
        if parser.parse_args(arguments).version:
            print(f"nmt {import_module('importlib.metadata').version('nmt')}")
        else:
            parser.print_help()
        parser.exit(0 if arguments else 2)

    # A parser of its own, because subparsers do not let flags and positional arguments mix.
    name = arguments[0]
    command = import_module(f"nmt.cli.{name}")
    description = f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}."
    parser = argparse.ArgumentParser(prog=f"nmt {name}", description=description, allow_abbrev=False)
    command.add_arguments(parser)
    if name in RUN_NETWORKS:
        meaning = "run this Python file first, for the classes that it registers; may be repeated"
        parser.add_argument("--import", dest="imports", action="append", metavar="FILE", help=meaning)
    parser.set_defaults(run=command.run, imports=[])
    return parser.parse_intermixed_args(arguments[1:])
