"""`nmt serve`: models behind an HTTP interface, with a live page."""

import argparse
import os
import re
from importlib.util import find_spec
from pathlib import Path

from nmt.cli.corpus_options import add_encoding_option
from nmt.cli.decoding_options import MODELS_HELP, add_decoding_options, search_options_from
from nmt.cli.text_options import add_text_options
from nmt.errors import NmtError
from nmt.system.messages import say, warn

KEY_VARIABLE = "NMT_API_KEY"
ORIGIN = re.compile(r"\*|[a-z][a-z\d+.-]*://[^/\s*]+")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="+", metavar="MODEL", help=MODELS_HELP)
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (default: 127.0.0.1)"
    )
    parser.add_argument("--port", type=int, default=5000, help="0 takes any free one (default: 5000)")
    parser.add_argument(
        "--api-key-file",
        type=Path,
        metavar="FILE",
        help=f"holds the key that clients must give (default: ${KEY_VARIABLE}, or no key)",
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        type=_origin,
        metavar="ORIGIN",
        help="a site whose pages may use the server, or * for all; may be repeated",
    )
    add_encoding_option(parser)
    add_text_options(parser)
    add_decoding_options(parser)


def run(args: argparse.Namespace) -> None:
    if not all(map(find_spec, ("starlette", "uvicorn", "python_multipart"))):
        project = "." if find_spec("torch") else "./translate-only"  # the small install stays small
        raise NmtError(
            f'This needs the extra serve. In a checkout of nmt, run: pip install "{project}[serve]"'
        )
    from nmt.cli.served_models import translators_from
    from nmt.cli.start_up import quick_start
    from nmt.server.listening import address_of, is_private, listen, serve
    from nmt.system.hardware import choose_device, choose_threads

    key, search = _key(args.api_key_file), search_options_from(args)
    threads = choose_threads(args.threads, choose_device(args.device))
    with listen(args.host, args.port) as listener:
        translators = translators_from(args)
        with quick_start():
            from nmt.server.routes import application
            from nmt.server.service import Service

            service = Service(translators, search, threads)
            service.warm_up()
            app = application(service, key, args.allow_origin, is_private(listener))
        if not (key or is_private(listener)):
            warn(
                "Anyone who can reach this machine can use the server, because it has no key. "
                f"Set {KEY_VARIABLE}, or give --api-key-file."
            )
        say(f"Serving {', '.join(map(str, service.offer.translators))} at {address_of(listener)}")
        serve(app, listener)


def _key(file: Path | None) -> str | None:
    """Never a flag's value, which every user of the machine could read."""
    from nmt.formats.lines import read_lines

    if file is None and KEY_VARIABLE not in os.environ:
        return None
    lines = read_lines(file) if file else [os.environ[KEY_VARIABLE]]
    keys = [line.strip() for line in lines if line.strip()]
    if len(keys) != 1 or not keys[0].isprintable():
        problem = "holds more than a key" if keys else "is empty"
        raise NmtError(f"{file or KEY_VARIABLE} {problem}. Put the key in it, alone on one line.")
    return keys[0]


def _origin(text: str) -> str:
    """As a browser spells it."""
    origin = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", text.strip().lower().removesuffix("/"))
    if not ORIGIN.fullmatch(origin):
        raise argparse.ArgumentTypeError(
            f"give a scheme and a host, such as https://example.org, not {text!r}"
        )
    return origin
