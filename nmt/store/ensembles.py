"""Loading one translation model, or several that decode together, for the direction that is asked."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.store.directions import in_direction
from nmt.store.folder import ModelFolder, StoredModel, load_model

Folder = str | os.PathLike[str]


def ensemble_folders(location: Folder) -> list[Folder]:
    """`a,b` is two folders, unless something has that name."""
    name = os.fspath(location)
    parts: list[Folder] = [part.strip() for part in name.split(",") if part.strip()]
    return parts if parts and not Path(name).exists() else [name]


def directions_like(model: ModelFolder, source_lang: str | None, target_lang: str | None) -> list[Direction]:
    """Those of the model's directions that suit these codes. A missing code suits any."""
    found = model.directions
    for side, code in enumerate((source_lang, target_lang)):
        if code:
            from nmt.text.languages import best_matches  # Babel takes a moment to import

            found = [found[number] for number in best_matches(code, [one[side] for one in found])]
    return found


def load_in_direction(folder: Folder, source_lang: str | None, target_lang: str | None) -> StoredModel:
    model = load_model(folder)
    found, known = directions_like(model, source_lang, target_lang), model.directions
    if not found:
        asked = " ".join(
            f"{word} {code}" for word, code in [("from", source_lang), ("to", target_lang)] if code
        )
        raise NmtError(
            f"{model.name} translates {', '.join(map(str, known))}, and not {asked}. "
            "Give other languages, or use another model."
        )
    if len(found) > 1 and known[0] not in found:
        raise NmtError(f"{model.name} translates {', '.join(map(str, found))}. Give both -s and -t.")
    return in_direction(model, found[0])


def load_reverse(folder: Folder, model: StoredModel) -> StoredModel:
    reverse, wanted = load_model(folder), model.directions[0].reverse
    if wanted not in reverse.directions:
        raise NmtError(
            f"{reverse.name} translates {', '.join(map(str, reverse.directions))}, so it is not the "
            f"reverse of {model.name}. Give a model trained with -s {wanted.source} -t {wanted.target}."
        )
    return in_direction(reverse, wanted)


def load_ensemble(
    folders: Folder | Sequence[Folder], source_lang: str | None = None, target_lang: str | None = None
) -> StoredModel:
    """The first model that has attention, with the others as its partners."""
    locations = ensemble_folders(folders) if isinstance(folders, str | os.PathLike) else folders
    if not locations:
        raise NmtError("An ensemble needs at least one model. Name its folder.")
    models = (load_in_direction(location, source_lang, target_lang) for location in locations)
    lead, *others = sorted(models, key=lambda model: not model.has_attention)
    if not others:
        return lead
    for other in others:
        _require_combinable(lead, other)
    facts = [model.corpus for model in (lead, *others)]
    corpus = replace(
        lead.corpus,
        long_source=min(one.long_source for one in facts),
        length_ratio=max(one.length_ratio for one in facts),
    ).with_unwritten(set.intersection(*(set(one.unwritten_pieces) for one in facts)))
    return replace(lead, corpus=corpus, partners=tuple(others))


def _require_combinable(lead: StoredModel, other: StoredModel) -> None:
    refusal = f"{lead.name} and {other.name} cannot decode together"
    first, second = (f"{model.source_lang} to {model.target_lang}" for model in (lead, other))
    if first != second:
        raise NmtError(f"{refusal}: one translates {first}, and the other {second}. Leave one out.")
    if lead.corpus.end_mark != other.corpus.end_mark:
        raise NmtError(f"{refusal}: they were trained with other -s and -t. Train both with one config.")
    if lead.tokenizer.model != other.tokenizer.model:
        raise NmtError(
            f"{refusal}: their tokenizers differ. Train the second with --tokenizer-from {lead.name}."
        )
