"""A model of several directions is turned to one of them, and is then used like a model of that one."""

from dataclasses import replace
from typing import Any, TypeVar

from nmt.base.direction import Direction
from nmt.settings.definition import CorpusSettings, DataSettings
from nmt.store.folder import CorpusFacts, ModelFolder
from nmt.text.conventions import Conventions
from nmt.text.tokenizer import Tokenizer

Model = TypeVar("Model", bound=ModelFolder)
Record = TypeVar("Record", CorpusFacts, Conventions)


def in_direction(model: Model, wanted: Direction) -> Model:
    """`wanted` is one of `model.directions`. The weights are shared, and not copied."""
    own = model.settings.data.direction
    if wanted == own:
        return model
    assert model.tokenizer and model.tokenizer.conventions

    def turned(record: Record) -> Record:
        every = by_direction(record, own)
        return together({wanted: every.pop(wanted), **every})

    return replace(
        model,
        settings=model.settings.model_copy(update={"data": _data_in_direction(model.settings.data, wanted)}),
        corpus=turned(model.corpus),
        tokenizer=Tokenizer(model.tokenizer.model, turned(model.tokenizer.conventions)),
        validation=None,
    )


def by_direction(record: Record, own: Direction) -> dict[Direction, Record]:
    others = {Direction.named(name): other for name, other in record.others.items()}
    return {own: replace(record, others={}), **others}


def together(records: dict[Direction, Record]) -> Record:
    """The inverse of `by_direction`."""
    named = {str(direction): record for direction, record in records.items()}
    return replace(named.pop(next(iter(named))), others=named)


def _data_in_direction(data: DataSettings, wanted: Direction) -> DataSettings:
    """Each corpus keeps its direction. What belonged to the main one alone is left out."""

    def named(corpora: tuple[CorpusSettings, ...]) -> tuple[CorpusSettings, ...]:
        return tuple(one.model_copy(update=_languages(data.direction_of(one))) for one in corpora)

    return DataSettings(
        **_languages(wanted),
        **data.model_dump(include={"both_directions", "max_length", "split"}),
        train=named(data.train),
        words=named(data.words),
        rehearsal=data.rehearsal and named(data.rehearsal),
    )


def _languages(direction: Direction) -> dict[str, Any]:
    return {"source_lang": direction.source, "target_lang": direction.target}
