"""`nmt cache`: show the caches, or empty them."""

import argparse

from nmt.base.cache_folder import CACHES, cache_folder, entries_of, prune, size_limit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--clear",
        nargs="*",
        choices=list(CACHES),
        metavar="NAME",
        help=f"empty all, or some of: {', '.join(CACHES)}",
    )


def run(args: argparse.Namespace) -> None:
    cleared = [] if args.clear is None else args.clear or list(CACHES)
    print(cache_folder())
    for name, content in CACHES.items():
        megabytes = _megabytes(name)
        if name in cleared:
            prune(name, 0)
            left = _megabytes(name)
            content = "removed" + f", but for {left:,.1f} MB that a running job needs" * (left > 0)
        print(f"{name:<10}{megabytes:>9,.1f} MB  {content}")
    print(f"Each is pruned to {size_limit() / 1e9:g} GB. NMT_CACHE_GB sets another size.")


def _megabytes(name: str) -> float:
    return sum(status.st_size for files in entries_of(name).values() for status in files.values()) / 1e6
