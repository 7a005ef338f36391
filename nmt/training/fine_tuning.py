"""Keeping a model from forgetting while it learns a few corrections."""

from collections.abc import Sequence

from nmt.base.errors import NmtError
from nmt.base.messages import say
from nmt.corpora.corpus_cache import Texts
from nmt.corpora.mixture import texts_of
from nmt.corpora.prepare import held_out_of
from nmt.corpora.readers.corpus import Pair
from nmt.settings.config_file import with_defaults
from nmt.settings.definition import CorpusSettings, DataSettings, Settings
from nmt.store.folder import ModelFolder

SMALL = 1000  # pairs
GENTLE = {"model": {"dropout": 0.0}, "training": {"learning_rate": 0.0005}}


def with_rehearsal(settings: Settings, parent: ModelFolder) -> Settings:
    """The settings then name all that the run reads, so it can be resumed without the parent."""
    data, old = settings.data, parent.settings.data
    if settings.task != "translate" or not data.train:
        return settings
    valid = next(iter(_readable([old.earlier_valid or old.valid], old)), None)
    chosen: dict[str, object] = {"earlier_valid": valid and valid.model_dump(mode="json")}
    is_small = sum(map(len, texts_of(data.train, data))) < min(SMALL, parent.corpus.pairs)
    if data.rehearsal is None and is_small:
        if found := _readable(_original_corpora(old), old):
            found = _readable([*found, *old.train], old)  # with any earlier corrections
            say(f"The corpus is small, so pairs of {', '.join(one.location for one in found)} are mixed in.")
        else:
            say(
                f"The corpus is small, and that of {parent.folder} is not found, so the weights are held "
                "near the old ones. The model learns more and forgets less with data.rehearsal=OLD_CORPUS."
            )
        chosen["rehearsal"] = [one.model_dump(mode="json") for one in found]
    settings = with_defaults(settings, {"data": chosen})
    return settings if settings.data.rehearsal is None else with_defaults(settings, GENTLE)


def old_validation(data: DataSettings, parent: ModelFolder | None) -> list[Pair]:
    """The pairs that a fine-tuned model's parent was validated on, if they are still found."""
    if found := _readable([data.earlier_valid], data):
        return pairs_of(texts_of(found, data)[0])
    if parent is None or (old := parent.settings.data).valid or old.earlier_valid:
        return []
    corpora = _original_corpora(old)
    if not corpora or len(_readable(corpora, old)) < len(corpora):
        return []
    return pairs_of(held_out_of(corpora, old))


def pairs_of(texts: Texts) -> list[Pair]:
    return list(map(Pair, texts.side("source"), texts.side("target")))


def _original_corpora(old: DataSettings) -> Sequence[CorpusSettings]:
    """What a model learnt from before any corrections."""
    return old.train if old.rehearsal is None else old.rehearsal


def _readable(corpora: Sequence[CorpusSettings | None], data: DataSettings) -> list[CorpusSettings]:
    found = []
    for corpus in filter(None, dict.fromkeys(corpora)):
        try:
            texts_of([corpus], data)
        except NmtError:
            continue
        found.append(corpus)
    return found
