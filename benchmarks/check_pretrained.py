"""Compare a pretrained model on raw lines, through the pipeline, and together with models of one's own.

The corpus's distinct pairs are shuffled with a fixed seed, and --part takes some of them.

python benchmarks/check_pretrained.py apps/android --part 300: --save data/app
nmt train -s en -t fr --train data/app --steps 400 --out runs/app
python benchmarks/check_pretrained.py apps/android --part :300 --systems runs/app hf:NAME runs/app,hf:NAME
python benchmarks/check_pretrained.py apps/android --part :300 --raw hf:NAME
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import sacrebleu

from nmt.corpora.readers.corpus import Corpus, read_pairs
from nmt.text.placeholders import is_count
from nmt.text.protected import find_stretches
from nmt.text.tokenizer import SPACE_MARK
from nmt.text.unit import Kind
from nmt.translation.pretrained_pipeline import PretrainedPipeline
from nmt.translation.translator import Translator

TURN = 50  # lines; systems take turns, so that a busy machine slows them alike
KEPT = Kind.VERBATIM, Kind.OPENING, Kind.CLOSING, Kind.POINT

System = Callable[[Sequence[str]], list[str]]


def through_pipeline(translator: Translator, beam: int) -> System:
    return lambda lines: [one.text for one in translator.translate_all(lines, beam=beam)]


def on_raw_lines(translator: Translator, beam: int) -> System:
    """CTranslate2 as its own manual calls it."""
    assert isinstance(translator.pipeline, PretrainedPipeline)
    weights, prompt = translator.pipeline.transformer.weights, translator.pipeline.transformer.prompt

    def translate(lines: Sequence[str]) -> list[str]:
        sources = [[*prompt.source_marks, *weights.cut_source(prompt.words + line), "</s>"] for line in lines]
        marks = [list(prompt.target_marks)] * len(lines) if prompt.target_marks else None
        found = weights.network.translate_batch(sources, marks, beam_size=beam, max_batch_size=32)
        written = (one.hypotheses[0][len(prompt.target_marks) :] for one in found)
        return ["".join(pieces).replace(SPACE_MARK, " ").strip() for pieces in written]

    return translate


def compare(systems: dict[str, System], pairs: list[tuple[str, str]], judge: Translator, turn: int) -> None:
    sources, references = zip(*pairs, strict=True)
    outputs, seconds = {name: list[str]() for name in systems}, dict.fromkeys(systems, 0.0)
    for start in range(0, len(pairs), turn):
        for name, system in systems.items():
            began = time.process_time()
            outputs[name] += system(sources[start : start + turn])
            seconds[name] += time.process_time() - began
    protected = [protected_in(line, judge) for line in sources]
    for name, texts in outputs.items():
        lost = sum(
            text.count(one) < own.count(one)
            for own, text in zip(protected, texts, strict=True)
            for one in own
        )
        print(
            f"  {name}: BLEU {sacrebleu.corpus_bleu(texts, [references]).score:.1f}, "
            f"chrF {sacrebleu.corpus_chrf(texts, [references]).score:.1f}, "
            f"{len(pairs) / seconds[name]:.2f} lines a CPU second, "
            f"{lost} of {sum(map(len, protected))} protected texts lost",
            flush=True,
        )


def protected_in(line: str, judge: Translator) -> list[str]:
    """Code, tags, placeholders and the like. Numbers may be written in another way."""
    found = find_stretches(line, judge.reader, judge.text)
    texts = ((line[one.start : one.end], one.kind) for one in found)
    return [text for text, kind in texts if kind in KEPT or is_count(text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("-s", default="en")
    parser.add_argument("-t", default="fr")
    parser.add_argument("--part", default=":", metavar="FIRST:LAST")
    parser.add_argument("--save", metavar="PREFIX", help="write the part, to train on")
    parser.add_argument("--systems", nargs="+", default=[], metavar="MODEL")
    parser.add_argument("--raw", metavar="MODEL", help="a pretrained model, with and without the pipeline")
    parser.add_argument("--beam", type=int, default=5)
    args = parser.parse_args()

    read = read_pairs(Corpus(args.corpus), args.s, args.t)
    pairs = list({" ".join(pair.source.split()): " ".join(pair.target.split()) for pair in read}.items())
    Random(0).shuffle(pairs)
    pairs = pairs[slice(*(int(edge) if edge else None for edge in args.part.split(":")))]
    for side, code in enumerate((args.s, args.t) if args.save else ()):
        Path(f"{args.save}.{code}").write_text("".join(f"{pair[side]}\n" for pair in pairs), "utf-8")

    def load(name: str) -> Translator:
        translator = Translator.load(name, source_lang=args.s, target_lang=args.t, threads=1)
        translator.translate("Ready <b>now</b>.")  # loads every loop and table
        return translator

    if args.systems:
        loaded = {name: load(name) for name in args.systems}
        print(f"{len(pairs)} lines")
        systems = {name: through_pipeline(one, args.beam) for name, one in loaded.items()}
        compare(systems, pairs, loaded[args.systems[-1]], len(pairs))
    if args.raw:
        large = load(args.raw)
        systems = {
            "raw lines": on_raw_lines(large, args.beam),
            "pipeline": through_pipeline(large, args.beam),
        }
        for kind, has_markup in ("plain prose", False), ("with markup", True):
            if own := [pair for pair in pairs if bool(protected_in(pair[0], large)) is has_markup]:
                print(f"{len(own)} lines, {kind}")
                compare(systems, own, large, TURN)


if __name__ == "__main__":
    main()
