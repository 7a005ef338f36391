"""BLEU-1 to 4 and CIDEr-D, as the captioning papers have them: on lower-cased words without punctuation."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

from sacrebleu.metrics import BLEU

from nmt.base.errors import NmtError
from nmt.base.messages import progress, say, warn
from nmt.base.results import Evaluation
from nmt.evaluation.translations import Trial
from nmt.tasks.captions.caption_tables import CaptionedImage, read_captions
from nmt.tasks.captions.captioner import Captioner
from nmt.text.words import word_spans

ORDERS = (1, 2, 3, 4)
LENGTH_SPREAD = 6  # words; CIDEr-D's sigma

References = Sequence[Sequence[str]]  # for each image, however many it has
Vector = dict[tuple[str, ...], float]


def caption_words(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", text.lower())
    return [text[start:end] for start, end in word_spans(text) if any(map(str.isalnum, text[start:end]))]


def caption_bleu(captions: Sequence[str], references: References) -> list[float]:
    """BLEU-1 to BLEU-4, from 0 to 100."""
    images = [
        [" ".join(caption_words(text)) for text in (caption, *own)]
        for caption, own in zip(captions, references, strict=True)
    ]
    written, *streams = zip_longest(*images)  # sacreBLEU takes None for a reference that an image lacks
    score = BLEU(tokenize="none", smooth_method="none", force=True).corpus_score(written, streams)
    return [score.bp * math.prod(score.precisions[:order]) ** (1 / order) for order in ORDERS]


def cider_d(captions: Sequence[str], references: References) -> float:
    """Vedantam et al. 2015, times 100. The references of this set say how rare each n-gram is."""
    wanted = [[caption_words(text) for text in own] for own in references]
    images_with = Counter(
        gram for own in wanted for gram in {g for words in own for n in ORDERS for g in _grams(words, n)}
    )

    def vector(words: list[str], order: int) -> Vector:
        counts = Counter(_grams(words, order))
        return {gram: n * math.log(len(wanted) / max(1, images_with[gram])) for gram, n in counts.items()}

    def likeness(words: list[str], reference: list[str]) -> float:
        cosine = fmean(_clipped_cosine(vector(words, n), vector(reference, n)) for n in ORDERS)
        return cosine * math.exp(-((len(words) - len(reference)) ** 2) / (2 * LENGTH_SPREAD**2))

    return 1000 * fmean(
        fmean(likeness(words, reference) for reference in own)
        for words, own in zip(map(caption_words, captions), wanted, strict=True)
    )


def _grams(words: list[str], order: int) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + order]) for start in range(len(words) - order + 1)]


def _clipped_cosine(written: Vector, wanted: Vector) -> float:
    """Repeating a rare word earns no more than the reference has of it."""
    norms = math.hypot(*written.values()) * math.hypot(*wanted.values())
    shared = sum(min(written.get(gram, 0), weight) * weight for gram, weight in wanted.items())
    return shared / norms if norms else 0.0


def score_captions(captioner: Captioner, trial: Trial) -> Evaluation:
    images = _with_references(read_captions(trial.test))
    if not images:
        raise NmtError(
            f"Every caption in {trial.test.location} is empty, so there is nothing to score. Give another."
        )
    captions, unread = [], 0
    trial.on_inputs([Path(captioner.model.settings.image.network), *(image.file.path for image in images)])
    with progress("Captioning", "images", len(images)) as advance:
        for result in captioner.search([image.file for image in images], trial.search):
            if isinstance(result, NmtError):
                warn(f"nmt: {result}")
                unread += 1
            captions.append("" if isinstance(result, NmtError) else result.text)
            advance(1)
    say(
        f"Captioned {len(images):,} images with beam {trial.search.beam}. Scores ignore case and punctuation."
    )

    references = [image.captions for image in images]
    scores = {f"BLEU-{order}": bleu for order, bleu in enumerate(caption_bleu(captions, references), start=1)}
    scores["CIDEr-D"] = cider_d(captions, references)
    way = {"beam": trial.search.beam, "images": len(images), "unreadable": unread}
    fields = {name: {"score": value} for name, value in scores.items()} | {"captioning": way}
    text = "\n".join(f"{name} = {value:.2f}" for name, value in scores.items())
    return Evaluation(scores, captions, text, fields, unread)


def _with_references(images: list[CaptionedImage]) -> list[CaptionedImage]:
    for image in images:
        image.captions = [caption for caption in image.captions if caption.strip()]
        if not image.captions:
            warn(f"{image.file.name} has no caption, and is left out.")
    return [image for image in images if image.captions]
