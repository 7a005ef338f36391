"""BLEU and chrF, as the `sacrebleu` command computes them, and BLEU for parts of a test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from nmt.base.errors import NmtError
from nmt.base.results import LengthRange
from nmt.base.translation import Match
from nmt.text.languages import primary_language
from nmt.text.words import word_spans

# sacreBLEU knows these by their two-letter codes alone, and would cut `zh-CN` or `kor` at the spaces.
_TOKENIZER_OF_LANGUAGE = {"zh": "zh", "yue": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
_UNSPACED = regex.compile(r"[\p{Line_Break=Complex_Context}\p{Line_Break=Ideographic}\p{Tibetan}]")
_EXTRA_OF_TOKENIZER = {"ja-mecab": "ja", "ko-mecab": "ko"}

WIDTHS = (2, 5, 10, 20, 50, 100, 200, 500)  # of a range of lengths, in words
MOST_RANGES = 7
LONG_SHARE = 0.03  # the longest sources share the last range, because a few give a BLEU that means little

BANDS = {"identical": 1.0, "85 to 99%": 0.85, "70 to 84%": 0.7, "less": 0.0}  # each with its lowest likeness
COLUMNS = {"source": "Source", "match": "Match", "model": "Model", "both": "Both"}


@dataclass(frozen=True)
class Score:
    name: str
    value: float  # from 0 to 100
    signature: str  # the settings that another score must share to be compared with this one
    details: str  # for BLEU, the n-gram precisions and the brevity penalty
    margin: float | None = None  # half of the 95% interval
    p: float | None = None  # the chance of so large a difference from an equally good first system


class TranslationScorer:
    """Scores translations into one language.

    Make it before long work, because a tokeniser that is not installed is refused here.
    """

    def __init__(self, target_lang: str, tokenize: str | None = None, references: Sequence[str] = ()) -> None:
        usual = "char" if _lacks_spaces(references) else "13a"
        self.tokenize = tokenize or _TOKENIZER_OF_LANGUAGE.get(primary_language(target_lang), usual)
        self._bleu = _bleu_metric(self.tokenize)
        self._chrf = CHRF()

    def bleu(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        _check_lengths(hypotheses, references)
        return self._bleu.corpus_score(hypotheses, [references]).score

    def chrf(self, hypotheses: Sequence[str], references: Sequence[str]) -> float:
        _check_lengths(hypotheses, references)
        return self._chrf.corpus_score(hypotheses, [references]).score

    def report(self, hypotheses: Sequence[str], references: Sequence[str]) -> list[Score]:
        """BLEU, then chrF."""
        _check_lengths(hypotheses, references)
        bleu = self._bleu.corpus_score(hypotheses, [references])
        chrf = self._chrf.corpus_score(hypotheses, [references])
        precisions = "/".join(f"{precision:.1f}" for precision in bleu.precisions)
        details = (
            f"{precisions} (BP = {bleu.bp:.3f} ratio = {bleu.ratio:.3f} "
            f"hyp_len = {bleu.sys_len} ref_len = {bleu.ref_len})"
        )
        return [
            Score(bleu.name, bleu.score, str(self._bleu.get_signature()), details),
            Score(chrf.name, chrf.score, str(self._chrf.get_signature()), ""),
        ]

    def compare(self, systems: Sequence[Sequence[str]], references: Sequence[str]) -> list[list[Score]]:
        """Each system's `report`, with sacreBLEU's paired bootstrap against the first."""
        reports = [self.report(outputs, references) for outputs in systems]
        named = [(str(number), outputs) for number, outputs in enumerate(systems)]
        signatures, results = PairedTest(
            named, {"BLEU": self._bleu, "chrF": self._chrf}, [references], "bs"
        )()

        def tested(number: int, score: Score, first: Score) -> Score:
            result: Any = results[score.name][number]
            # sacreBLEU would give no difference at all the smallest p there is.
            p = 1.0 if number and score.value == first.value else result.p_value
            return replace(score, signature=str(signatures[score.name]), margin=float(result.ci), p=p)

        return [
            [tested(number, score, first) for score, first in zip(report, reports[0], strict=True)]
            for number, report in enumerate(reports)
        ]


def _lacks_spaces(texts: Sequence[str]) -> bool:
    """Cut at its spaces, a Thai sentence is one word, and even a perfect translation would score 0."""
    sample = "".join(texts[:1000])
    return 2 * len(_UNSPACED.findall(sample)) > sum(map(str.isalpha, sample))


def _bleu_metric(tokenize: str) -> BLEU:
    if tokenize not in BLEU.TOKENIZERS:
        raise NmtError(f"There is no BLEU tokeniser '{tokenize}'. Choose from {', '.join(BLEU.TOKENIZERS)}.")
    try:
        # `force` changes no score. It stops a warning about tokenised text at every validation.
        return BLEU(tokenize=tokenize, force=True)
    except RuntimeError as error:
        if tokenize not in _EXTRA_OF_TOKENIZER:
            raise
        raise NmtError(
            f"BLEU needs the tokeniser {tokenize}, which is not installed. "
            f"Install it: pip install 'sacrebleu[{_EXTRA_OF_TOKENIZER[tokenize]}]'"
        ) from error
    except OSError as error:  # the SentencePiece tokenisers download their model on first use
        raise NmtError(
            f"Cannot download the BLEU tokeniser {tokenize}: {error}. Check the network, or choose another."
        ) from error


def _check_lengths(hypotheses: Sequence[str], references: Sequence[str]) -> None:
    # sacreBLEU scores the shorter list without a word.
    if len(hypotheses) != len(references):
        raise NmtError(
            f"Cannot score {len(hypotheses)} translations against {len(references)} references. "
            "Give one reference for each."
        )
    if not references:
        raise NmtError("There is nothing to score. Give at least one pair of sentences.")


def bleu_by_length(
    scorer: TranslationScorer,
    sources: Sequence[str],
    systems: Sequence[Sequence[str]],
    references: Sequence[str],
) -> list[LengthRange]:
    """Ranges of one round width, but for the last. Empty ones are left out."""
    lengths = np.array([max(1, len(word_spans(source))) for source in sources])
    long = int(np.quantile(lengths, 1 - LONG_SHARE, method="lower"))
    width = next((width for width in WIDTHS if width * MOST_RANGES >= long), WIDTHS[-1])
    numbers, ranges = (lengths.clip(max=long) - 1) // width, []
    for number in np.unique(numbers).tolist():
        rows = np.flatnonzero(numbers == number).tolist()
        own = [references[row] for row in rows]
        bleu = [scorer.bleu([outputs[row] for row in rows], own) for outputs in systems]
        longest = max((number + 1) * width, int(lengths[rows].max()))
        ranges.append(LengthRange(number * width + 1, longest, len(rows), bleu))
    return ranges


class Band(NamedTuple):
    likeness: str
    lines: int
    bleu: dict[str, float]  # for each of the `COLUMNS`


def bleu_by_likeness(
    scorer: TranslationScorer,
    matches: Sequence[Match | None],
    outputs: Mapping[str, Sequence[str]],
    references: Sequence[str],
) -> list[Band]:
    """Whether a model is worth using beside a memory: BLEU by how alike the best match is.

    `outputs` are for each of the `COLUMNS`. Empty bands are left out, and the last has all lines.
    """
    rows_of: dict[str, list[int]] = {name: [] for name in BANDS}
    for row, match in enumerate(matches):
        likeness = match.likeness if match else 0
        rows_of[next(name for name, lowest in BANDS.items() if likeness >= lowest)].append(row)
    bands = []
    for name, rows in (rows_of | {"all": list(range(len(matches)))}).items():
        if own := [references[row] for row in rows]:
            bleu = {column: scorer.bleu([outputs[column][row] for row in rows], own) for column in COLUMNS}
            bands.append(Band(name, len(rows), bleu))
    return bands
