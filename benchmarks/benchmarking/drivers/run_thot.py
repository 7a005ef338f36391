"""Train Thot's phrase-based system in a folder, and translate its test.source into test.output.

    run_thot.py FOLDER

It runs in Thot's environment. The folder also holds train.source and train.target.
"""

import shutil
import sys
from importlib.resources import files
from pathlib import Path

from machine.corpora import TextFileTextCorpus
from machine.tokenization import LatinWordDetokenizer, LatinWordTokenizer
from machine.translation import UnigramTruecaser
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer


class UntunedTrainer(ThotSmtModelTrainer):
    def _tune_translation_model(self, *_: object) -> None:
        """Tuning takes hours, so the weights stay those of the library's own config."""


def main(folder: Path) -> None:
    config = shutil.copy(str(files("machine") / "jobs/thot/thot-new-model/smt.cfg"), folder)
    sources, targets = (TextFileTextCorpus(folder / f"train.{side}") for side in ("source", "target"))
    tokenizer, truecaser = LatinWordTokenizer(), UnigramTruecaser()
    corpus = sources.align_rows(targets)
    with UntunedTrainer("hmm", corpus, config, tokenizer, tokenizer, True, True) as trainer:
        trainer.train()
        trainer.save()
    with targets.tokenize(tokenizer).get_rows() as rows:
        for row in rows:
            truecaser.train_segment(row.segment)

    lines = (folder / "test.source").read_text(encoding="utf-8").split("\n")[:-1]
    writing = LatinWordDetokenizer(), True, True, truecaser
    with ThotSmtModel("hmm", config, tokenizer, tokenizer, *writing) as model:
        texts = [result.translation for result in model.translate_batch(lines)]
    # The truecaser knows how words are written inside a sentence.
    capitalised = (
        text[:1].upper() + text[1:] if line[:1].isupper() else text
        for line, text in zip(lines, texts, strict=True)
    )
    (folder / "test.output").write_text("".join(f"{text}\n" for text in capitalised), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
