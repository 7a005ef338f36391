"""Scoring a model that captions: BLEU-1 to 4 and CIDEr-D."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nmt.captioning.caption_tables import CaptionedImage, read_captions
from nmt.captioning.captioner import Captioner
from nmt.errors import NmtError
from nmt.evaluation.caption_scores import caption_bleu, cider_d
from nmt.evaluation.trial import Trial
from nmt.system.messages import progress, say, warn
from nmt.values.evaluation import Evaluation


def score(names: Sequence[str], load: Callable[[str], Captioner], trial: Trial) -> Evaluation:
    images = _with_references(read_captions(trial.test))
    if not images:
        raise NmtError(
            f"Every caption in {trial.test.location} is empty, so there is nothing to score. Give another."
        )
    captioner, captions, unread = load(names[0]), [], 0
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
