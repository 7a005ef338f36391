"""Logistic regressions, which a recurrent classifier has to beat. They need scikit-learn.

    python benchmarks/linear_baselines.py speech configs/speech-acrnn.yaml emodb/labels.tsv
    python benchmarks/linear_baselines.py text sst2/train.tsv sst2/dev.tsv sst2/test.tsv

Speech has the folds of speaker_folds.py, and each clip is the mean of the config's features, with their
standard deviation for log-mel bands. Text is tf-idf over words and pairs of words.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from speaker_folds import folds_of, read_clips, summary

import nmt
from nmt.base.hardware import CORES, choose_device
from nmt.corpora.readers.corpus import Corpus
from nmt.tasks.classes.labelled import read_examples
from nmt.tasks.classes.speech import speech_extractor
from nmt.tasks.features import CorpusFeatures
from nmt.tasks.inputs import media_at

INVERSE_PENALTIES = (1, 3, 10, 30, 100)  # for text; the validation set chooses


def speech(config: str, table: str) -> str:
    audio, clips = nmt.load_settings(config).audio, read_clips(Path(table))
    features = CorpusFeatures(speech_extractor(audio, choose_device(None)), CORES)
    keys = features.check([media_at(clip.path) for clip in clips], table)
    features.compute()
    statistics = (np.mean, np.std) if audio.features == "log-mel" else (np.mean,)
    vectors = {
        clip: np.concatenate([statistic(features.cache[key], 0, np.float64) for statistic in statistics])
        for clip, key in zip(clips, keys, strict=True)
        if key
    }
    folds, guesses = folds_of(list(vectors)), []
    for train, _, test in folds:
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
        model.fit([vectors[clip] for clip in train], [clip.label for clip in train])
        guesses.append(model.predict([vectors[clip] for clip in test]).tolist())
    return summary([fold.test for fold in folds], guesses)


def text(*tables: str) -> str:
    train, valid, test = (
        ([one.source for one in examples], [one.label for one in examples])
        for examples in (read_examples(Corpus(table), audio=False) for table in tables)
    )
    models = [
        make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(C=value, max_iter=1000)).fit(
            *train
        )
        for value in INVERSE_PENALTIES
    ]
    best = max(models, key=lambda model: model.score(*valid))
    return f"accuracy {100 * best.score(*valid):.1f} on validation, and {100 * best.score(*test):.1f} on test"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    kinds = parser.add_subparsers(required=True)
    for baseline, names in ((speech, ("CONFIG", "TABLE")), (text, ("TRAIN", "VALID", "TEST"))):
        kind = kinds.add_parser(baseline.__name__)
        for name in names:
            kind.add_argument("files", action="append", metavar=name)
        kind.set_defaults(baseline=baseline)
    args = parser.parse_args()
    print(args.baseline(*args.files))


if __name__ == "__main__":
    main()
