"""Score a speech recipe on speakers that it has not heard.

    python benchmarks/speaker_folds.py configs/speech-acrnn.yaml emodb/labels.tsv --out runs/folds

In each fold one speaker tests, the next one validates, and the rest train. Each core takes a fold.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, stdev
from typing import Any, NamedTuple

import nmt
from nmt.base.hardware import CORES, choose_device, keep_freed_memory
from nmt.base.results import Confusion
from nmt.settings.config_file import parse_yaml
from nmt.tasks.classes.speech import speech_extractor
from nmt.tasks.features import CorpusFeatures
from nmt.tasks.inputs import media_at, path_in_table, read_columns


class Clip(NamedTuple):
    path: Path
    label: str
    speaker: str


class Fold(NamedTuple):
    train: list[Clip]
    valid: list[Clip]
    test: list[Clip]


def read_clips(table: Path) -> list[Clip]:
    rows = read_columns(table, None, Clip._fields)
    return [Clip(path_in_table(path, table).absolute(), label, speaker) for _, (path, label, speaker) in rows]


def folds_of(clips: list[Clip]) -> list[Fold]:
    speakers = sorted({clip.speaker for clip in clips})
    if len(speakers) < 3:
        raise nmt.NmtError(f"Folds need three speakers or more, and the table has {len(speakers)}.")
    return [
        Fold(
            [clip for clip in clips if clip.speaker not in (tests, validates)],
            [clip for clip in clips if clip.speaker == validates],
            [clip for clip in clips if clip.speaker == tests],
        )
        for tests, validates in zip(speakers, [*speakers[1:], speakers[0]], strict=True)
    ]


def recall_of(clips: list[Clip], guesses: list[str]) -> float:
    labels = [clip.label for clip in clips]
    return Confusion(sorted({*labels, *guesses}), labels, guesses).average_recall


def summary(scored: list[list[Clip]], guesses: list[list[str]]) -> str:
    recalls = list(map(recall_of, scored, guesses))
    together = recall_of(
        [clip for part in scored for clip in part], [one for part in guesses for one in part]
    )
    return (
        f"unweighted average recall {mean(recalls):.1f}, standard deviation {stdev(recalls):.1f}, "
        f"from {min(recalls):.1f} to {max(recalls):.1f}; {together:.1f} over all clips together"
    )


def run_fold(args: argparse.Namespace, overrides: dict[str, Any], number: int, fold: Fold) -> list[str]:
    folder = args.out / f"fold-{number}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, clips in fold._asdict().items():
        rows = ["\t".join(map(str, row)) + "\n" for row in (Clip._fields, *clips)]
        (folder / f"{name}.tsv").write_text("".join(rows), encoding="utf-8")
    own = {"data.train": folder / "train.tsv", "data.valid": folder / "valid.tsv", "training.threads": 1}
    with (folder / "train.log").open("a", encoding="utf-8") as log, redirect_stderr(log):
        nmt.train(nmt.load_settings(args.config, overrides | own), folder / "model")
    classifier = nmt.Classifier.load(folder / "model", threads=1)
    scored = fold.valid if args.validation else fold.test
    return [result.label for result in classifier.classify_all(clip.path for clip in scored)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", help="a config for speech")
    parser.add_argument("table", type=Path, help="with the columns path, label and speaker")
    parser.add_argument("settings", nargs="*", metavar="section.key=value")
    parser.add_argument(
        "--out", type=Path, required=True, help="a new folder for the folds' tables and models"
    )
    parser.add_argument("--validation", action="store_true", help="score the validating speakers, for tuning")
    args, started = parser.parse_intermixed_args(), time.monotonic()
    overrides = {
        key: parse_yaml(value, key) for key, _, value in (word.partition("=") for word in args.settings)
    }
    settings, clips = nmt.load_settings(args.config, overrides), read_clips(args.table)
    folds = folds_of(clips)

    # Here, where all the cores can share the work.
    features = CorpusFeatures(
        speech_extractor(settings.audio, choose_device(settings.training.device)), CORES
    )
    features.check([media_at(clip.path) for clip in clips], str(args.table))
    features.compute()

    scored, guesses = [fold.valid if args.validation else fold.test for fold in folds], []
    with ProcessPoolExecutor(CORES, get_context("spawn"), keep_freed_memory) as pool:
        results = pool.map(partial(run_fold, args, overrides), range(1, len(folds) + 1), folds)
        for part, labels in zip(scored, results, strict=True):
            print(f"Speaker {part[0].speaker}: {recall_of(part, labels):.1f}", flush=True)
            guesses.append(labels)
    print(
        f"{len(folds)} folds in {(time.monotonic() - started) / 60:.1f} minutes: {summary(scored, guesses)}"
    )


if __name__ == "__main__":
    try:
        main()
    except nmt.NmtError as error:
        sys.exit(str(error))
