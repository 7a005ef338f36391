"""Train Eole's recurrent model at our size, and read its speed from its log."""

import json
import re
import shutil
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import quantiles

import sentencepiece

from .processes import BenchmarkError, Cores, run

VOCABULARY = 4000
REPORT_STEPS = 5
REPORT = re.compile(r"^\[(.+?) INFO\] Step +\d+/.* bsz: *\d+/ *(\d+)/", re.MULTILINE)


@dataclass(frozen=True)
class Stretch:
    """The REPORT_STEPS steps between two lines of Eole's log."""

    seconds: float
    target_pieces: int


@dataclass(frozen=True)
class TrainingRun:
    stretches: list[Stretch]
    peak_megabytes: float

    @property
    def seconds(self) -> float:
        return sum(stretch.seconds for stretch in self.stretches)

    @property
    def pieces_per_second(self) -> float:
        return sum(stretch.target_pieces for stretch in self.stretches) / self.seconds

    @property
    def steps_per_second(self) -> float:
        return len(self.stretches) * REPORT_STEPS / self.seconds

    @property
    def undisturbed_steps_per_second(self) -> float:
        """Had every stretch run at the upper quartile's pace. Other load only ever slows one."""
        paces = [stretch.target_pieces / stretch.seconds for stretch in self.stretches]
        return self.steps_per_second * quantiles(paces, method="inclusive")[-1] / self.pieces_per_second


def read_stretches(log: str) -> list[Stretch]:
    """Leaves out the steps before the first report, which include loading the corpus."""
    return [
        Stretch(
            (datetime.fromisoformat(end[0]) - datetime.fromisoformat(start[0])).total_seconds(),
            int(end[1]) * REPORT_STEPS,
        )
        for start, end in pairwise(REPORT.findall(log))
    ]


def learn_pieces(data: Path, folder: Path) -> Path:
    """A joint BPE for both peers, and the same pieces as a vocabulary file for Eole."""
    model = folder / "pieces.model"
    if not (folder / "vocabulary.txt").exists():
        folder.mkdir(parents=True, exist_ok=True)
        sentencepiece.SentencePieceTrainer.train(
            input=[str(data / "train.en"), str(data / "train.de")],
            model_prefix=str(folder / "pieces"),
            vocab_size=VOCABULARY,
            model_type="bpe",
            character_coverage=1.0,
            minloglevel=2,
        )
        pieces = sentencepiece.SentencePieceProcessor(model_file=str(model))
        ordinary = (pieces.id_to_piece(index) for index in range(pieces.eos_id() + 1, len(pieces)))
        (folder / "vocabulary.txt").write_text("".join(f"{piece}\t1\n" for piece in ordinary), "utf-8")
    return model


@dataclass(frozen=True)
class EoleTrainer:
    environment: Path
    data: Path
    pieces: Path
    device: str

    def train(self, folder: Path, steps: int, dtype: str, cores: Cores) -> TrainingRun:
        """Leaves the model in folder/model."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        config = folder / "train.yaml"
        config.write_text(json.dumps(self._recipe(folder, steps, dtype), indent=2), "utf-8")
        finished = run([self.environment / "bin/eole", "train", "-config", config], cores)
        stretches = read_stretches(finished.log)
        if not stretches:
            raise BenchmarkError(f"Eole reported no training steps:\n{finished.log[-1000:]}")
        return TrainingRun(stretches, finished.peak_megabytes)

    def _recipe(self, folder: Path, steps: int, dtype: str) -> dict[str, object]:
        return {
            "seed": 1,
            "report_every": REPORT_STEPS,
            "data": {
                "train": {"path_src": str(self.data / "train.en"), "path_tgt": str(self.data / "train.de")}
            },
            "src_vocab": str(self.pieces.with_name("vocabulary.txt")),
            "share_vocab": True,
            "transforms": ["sentencepiece"],
            "transforms_configs": {
                "sentencepiece": {
                    "src_subword_model": str(self.pieces),
                    "tgt_subword_model": str(self.pieces),
                }
            },
            "model": {
                "architecture": "custom",
                "layers": 1,
                "hidden_size": 256,
                "share_embeddings": True,
                "share_decoder_embeddings": True,
                "embeddings": {"word_vec_size": 256, "position_encoding_type": None},
                "encoder": {"encoder_type": "brnn", "rnn_type": "GRU"},
                "decoder": {"decoder_type": "rnn", "rnn_type": "GRU", "global_attention": "mlp"},
            },
            "training": {
                "model_path": str(folder / "model"),
                "gpu_ranks": [0] if self.device == "cuda" else [],
                "compute_dtype": dtype,
                "train_steps": steps,
                "save_checkpoint_steps": steps,
                "batch_size": 64,
                "bucket_size": 16384,
                "num_workers": 0,
                "optim": "adam",
                "adam_beta2": 0.98,
                "learning_rate": 0.003,
                "warmup_steps": 200,
                "decay_method": "cosine",
                "normalization": "tokens",
                "label_smoothing": 0.1,
                "max_grad_norm": 1,
                "dropout": [0.2],
                "param_init_method": "xavier_uniform",
                "log_attention_entropy": False,  # on by default, and it costs time
            },
        }
