"""Cut validation sentences into subtitles, and compare translating them by sentence and cue by cue.

python benchmarks/check_subtitles.py MODEL --corpus multi30k/val
"""

import argparse
import json
import re
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import mean

import nmt
from nmt.corpora.readers.corpus import Corpus, read_pairs
from nmt.evaluation.translation_scores import TranslationScorer

FEWEST_WORDS = 3  # in a cue

Sentences = list[list[str]]  # each as its cues


def cut(sentence: str, random: Random) -> list[str]:
    """Into two or three cues, at random words."""
    words = sentence.split()
    count = max(1, min(random.choice([2, 3]), len(words) // FEWEST_WORDS))
    extra = sorted(random.randint(0, max(0, len(words) - count * FEWEST_WORDS)) for _ in range(count - 1))
    edges = [0, *(more + FEWEST_WORDS * (number + 1) for number, more in enumerate(extra)), len(words)]
    return [" ".join(words[start:end]) for start, end in pairwise(edges)]


def subtitles(sentences: Sentences, pause: int) -> str:
    """`pause` is the seconds between the cues of a sentence. After a long one, a cue is read by itself."""

    def time(seconds: int) -> str:
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},000"

    blocks, now = list[str](), 0
    for cues in sentences:
        for cue in cues:
            blocks.append(f"{len(blocks) + 1}\n{time(now)} --> {time(now + 2)}\n{cue}\n")
            now += 2 + pause
        now += 10
    return "\n".join(blocks)


def translated(translator: nmt.Translator, sentences: Sentences, pause: int) -> Sentences:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.srt"), Path(folder, "out.srt")
        source.write_text(subtitles(sentences, pause), encoding="utf-8")
        translator.translate_file(source, output)
        blocks = output.read_text(encoding="utf-8").strip().split("\n\n")
    texts = (" ".join(block.split("\n")[2:]) for block in blocks)
    return [[next(texts) for _ in cues] for cues in sentences]


def shares(cues: list[str]) -> list[float]:
    return [len(cue) / sum(map(len, cues)) for cue in cues]


def by_length(sources: list[str], cues: list[str]) -> list[str]:
    """The same words, shared out without the links."""
    words, edges = " ".join(cues).split(), [0]
    for number in range(1, len(sources)):
        fair = sum(shares(sources)[:number]) * len(" ".join(words))
        edges.append(min(range(len(words)), key=lambda edge: abs(len(" ".join(words[:edge])) - fair)))
    return [" ".join(words[start:end]) for start, end in pairwise([*edges, len(words)])]


def figures(sources: Sentences, results: Sentences, references: list[str]) -> dict[str, float]:
    """A word of the list is in the right cue if its German stands where its English stood."""
    rows = Path(__file__).with_name("document_words.tsv").read_text(encoding="utf-8").splitlines()
    words = [row.split("\t")[:3:2] for row in rows if not row.startswith("#")]
    in_place, errors = list[bool](), list[float]()
    for source, result in zip(sources, results, strict=True):
        errors += [abs(one - other) for one, other in zip(shares(source), shares(result), strict=True)]
        for english, german in words:
            was = [n for n, cue in enumerate(source) if re.search(rf"(?i)\b{english}\b", cue)]
            now = [n for n, cue in enumerate(result) if re.search(f"(?i){german}", cue)]
            in_place += [was == now] * (len(was) == len(now) == 1)
    return {
        "BLEU": round(TranslationScorer("de").bleu([" ".join(one) for one in results], references), 1),
        "words in the right cue %": round(100 * mean(in_place or [0]), 1),
        "mean change in a cue's share, points": round(100 * mean(errors), 1),
        "empty cues": sum(not cue for cues in results for cue in cues),
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--corpus", required=True, help="English-German validation pairs")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args(arguments)
    pairs, random = list(read_pairs(Corpus(args.corpus), "en", "de")), Random(args.seed)
    translator, references = nmt.Translator.load(args.model, threads=1), [pair.target for pair in pairs]
    sources, whole = [cut(pair.source, random) for pair in pairs], [[pair.source] for pair in pairs]
    by_sentence = translated(translator, sources, 0)
    report = {
        "sentences": len(sources),
        "cues": sum(map(len, sources)),
        "cue by cue": figures(sources, translated(translator, sources, 10), references),
        "by sentence": figures(sources, by_sentence, references),
        "the same, cut by length": figures(sources, list(map(by_length, sources, by_sentence)), references),
        "never cut: BLEU": figures(whole, translated(translator, whole, 0), references)["BLEU"],
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
