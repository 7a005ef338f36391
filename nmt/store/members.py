"""Loading one translation model, or several that decode together."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nmt.errors import NmtError
from nmt.store.folder import CorpusFacts, StoredModel, load_model

Folder = str | os.PathLike[str]


def members_of(location: Folder) -> list[Folder]:
    """`a,b` is two folders, unless something has that name."""
    name = os.fspath(location)
    return (
        [name]
        if Path(name).exists()
        else [part.strip() for part in name.split(",") if part.strip()] or [name]
    )


def load_ensemble(folders: Folder | Sequence[Folder]) -> StoredModel:
    """The first model that has attention, with the others as its partners."""
    locations = members_of(folders) if isinstance(folders, str | os.PathLike) else folders
    if not locations:
        raise NmtError("An ensemble needs at least one model. Name its folder.")
    lead, *others = sorted(map(load_model, locations), key=lambda model: not model.has_attention)
    if not others:
        return lead
    for other in others:
        _require_combinable(lead, other)
    facts = [model.corpus for model in (lead, *others)]
    corpus = CorpusFacts(
        lead.corpus.pairs,
        min(one.long_source for one in facts),
        max(one.length_ratio for one in facts),
    ).with_unwritten(set.intersection(*(set(one.unwritten_pieces) for one in facts)))
    return replace(lead, corpus=corpus, partners=tuple(others))


def _require_combinable(lead: StoredModel, other: StoredModel) -> None:
    refusal = f"{lead.folder} and {other.folder} cannot decode together"
    first, second = (f"{model.source_lang} to {model.target_lang}" for model in (lead, other))
    if first != second:
        raise NmtError(f"{refusal}: one translates {first}, and the other {second}. Leave one out.")
    if lead.tokenizer.model != other.tokenizer.model:
        raise NmtError(
            f"{refusal}: their tokenizers differ. Train the second with --tokenizer-from {lead.folder}."
        )
