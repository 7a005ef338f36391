"""What every command checks before its work: an output replaces neither an input nor a person's work."""

import argparse
import glob
import os
from collections.abc import Iterable, Mapping
from itertools import chain, combinations
from pathlib import Path

from nmt.base.errors import NmtError
from nmt.base.messages import warn
from nmt.documents.overwriting import Output

OUTPUT_FLAGS = {"output": "-o", "plot": "--plot", "lexicon": "--lexicon"}
INPUT_FLAGS = "input", "glossary", "gold", "network"
MODEL_FLAGS = "model", "reverse"


def guard_outputs(args: argparse.Namespace, *inputs: str | os.PathLike[str] | None) -> None:
    """It finds the outputs, the models and the single files in `args`. `inputs` are any others."""
    given = vars(args)
    outputs = {
        flag: Path(given[name]) for name, flag in OUTPUT_FLAGS.items() if str(given.get(name) or "-") != "-"
    }
    for (flag, path), (other_flag, other) in combinations(outputs.items(), 2):
        if path.resolve() == other.resolve():
            raise NmtError(f"{flag} and {other_flag} both name {path}. Give each a file of its own.")
    spare_inputs(args, outputs, inputs, given.get("memory", []))
    for path in outputs.values():
        Output(path, given.get("overwrite", False))  # whatever writes it would refuse only after the work


def spare_inputs(
    args: argparse.Namespace,
    outputs: Mapping[str, Path],
    inputs: Iterable[str | os.PathLike[str] | None],
    memories: Iterable[str],
) -> None:
    """Not even `--overwrite` lets an output replace these. A folder stands for the files in it."""
    if not (existing := {flag: path for flag, path in outputs.items() if os.path.isfile(path)}):  # noqa: PTH113
        return
    from nmt.store.ensembles import ensemble_folders
    from nmt.store.folder import MODEL_FILES

    given = vars(args)
    systems = [given[name] for name in MODEL_FLAGS if given.get(name)]
    systems += [*given.get("systems", []), *given.get("beside", [])]
    folders = [Path(folder) for system in systems for folder in ensemble_folders(system)]
    patterns = *MODEL_FILES, "*.safetensors", "checkpoints/last.ckpt"
    read = folders + [file for folder in folders for pattern in patterns for file in folder.glob(pattern)]
    for named in filter(None, (*inputs, *map(given.get, INPUT_FLAGS))):
        one = Path("/dev/stdin" if str(named) == "-" else named)  # the shell may have opened a file there
        read += one.iterdir() if one.is_dir() else [one]
    read += chain.from_iterable(map(_files_of_memory, memories))
    for flag, path in existing.items():
        if any(file.exists() and path.samefile(file) for file in read):
            raise NmtError(f"{path} is also an input, which would be lost. Give {flag} another name.")


def _files_of_memory(location: str) -> list[Path]:
    path = Path(location).expanduser()
    sides = [] if path.is_file() else path.parent.glob(f"{glob.escape(path.name)}.*")  # of a prefix
    return [path, *path.rglob("*"), *sides]


def warn_of_leftovers(folder: Path, patterns: Iterable[str], written: Iterable[Path]) -> None:
    """They may be the user's by now, so they are not deleted."""
    found = {file.name for pattern in patterns for file in folder.glob(pattern)}
    if names := sorted(found - {file.name for file in written}):
        listed = ", ".join(names[:3]) + ", …" * (len(names) > 3)
        warn(
            f"{folder} also holds {len(names):,} from an earlier run: {listed}. "
            "Delete those, or give a new folder."
        )
