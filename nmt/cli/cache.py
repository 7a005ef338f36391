"""`nmt cache`: show the caches, or empty them."""

import argparse
import shutil

from nmt.base.cache_folder import CACHES, cache_folder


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
        folder = (cache_folder() / name).resolve()
        size = sum(file.lstat().st_size for file in folder.rglob("*") if file.is_file())
        if name in cleared and folder.is_dir():
            shutil.rmtree(folder)
            folder.mkdir()  # a link may point to it
        print(f"{name:<10}{size / 1e6:>9,.1f} MB  {'removed' if name in cleared else content}")
