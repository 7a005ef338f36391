"""`nmt evaluate` for a model that captions: BLEU-1 to 4 and CIDEr-D."""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

from nmt.captioning.caption_tables import CaptionedImage, read_captions
from nmt.cli.corpus_options import corpus_from
from nmt.cli.decoding_options import captioner_from, search_options_from
from nmt.cli.streams import output_stream
from nmt.errors import NmtError
from nmt.evaluation.caption_scores import caption_bleu, cider_d
from nmt.system.messages import progress, warn


def evaluate_captions(args: argparse.Namespace) -> None:
    images = _with_references(read_captions(corpus_from(args.test, args)))
    if not images:
        raise NmtError(f"Every caption in {args.test} is empty, so there is nothing to score. Give another.")
    captioner, captions, unread = captioner_from(args), [], 0
    saving = output_stream(args.output, Path(args.test)) if args.output else nullcontext()
    with saving as output, progress("Captioning", "images", len(images)) as advance:
        for result in captioner.search([image.file for image in images], search_options_from(args)):
            if isinstance(result, NmtError):
                warn(f"nmt: {result}")
                unread += 1
            captions.append("" if isinstance(result, NmtError) else result.text)
            advance(1)
        if output:
            output.writelines(f"{text}\n" for text in captions)

    references = [image.captions for image in images]
    scores = {f"BLEU-{order}": bleu for order, bleu in enumerate(caption_bleu(captions, references), start=1)}
    scores["CIDEr-D"] = cider_d(captions, references)
    if args.json:
        way = {"beam": args.beam, "images": len(images), "unreadable": unread}
        print(json.dumps({name: {"score": score} for name, score in scores.items()} | {"captioning": way}))
    else:
        warn(f"Captioned {len(images):,} images with beam {args.beam}. Scores ignore case and punctuation.")
        for name, score in scores.items():
            print(f"{name} = {score:.2f}")
    if unread:
        raise NmtError(
            f"{unread:,} of the images could not be read, and were scored as empty. Mend those named above."
        )


def _with_references(images: list[CaptionedImage]) -> list[CaptionedImage]:
    for image in images:
        image.captions = [caption for caption in image.captions if caption.strip()]
        if not image.captions:
            warn(f"{image.file.name} has no caption, and is left out.")
    return [image for image in images if image.captions]
