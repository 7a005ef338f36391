"""A translator for each direction of a server's models, with the glossary and the memories that suit it."""

import argparse
from collections.abc import Callable
from functools import partial

from nmt.cli.decoding_options import memory_from, translator_from
from nmt.cli.text_options import glossary_from
from nmt.decoding.members import members_of
from nmt.errors import NmtError
from nmt.formats.corpus import read_pairs
from nmt.server.privacy import logging_only_errors
from nmt.store.folder import load_model
from nmt.system.messages import say
from nmt.translation.translator import Translator
from nmt.values.language_pair import Direction

NO_LANGUAGE = "zxx"  # ISO's code for that


def translators_from(args: argparse.Namespace) -> list[Translator]:
    models = _models_by_direction(args.models)
    directions = list(models)

    def first_pair(location: str, source: str, target: str) -> object:
        return next(read_pairs(memory_from(args, location), source, target))

    glossed = _suited(args.glossary, partial(glossary_from, args), directions) if args.glossary else []
    remembered = {one: _suited(one, partial(first_pair, one), directions) for one in args.memory}
    translators = []
    for direction, location in models.items():
        own = {
            "source_lang": direction.source,
            "target_lang": direction.target,
            "glossary": args.glossary if direction in glossed else None,
            "memory": [memory for memory, suited in remembered.items() if direction in suited],
            "threads": 1 if args.precision == "auto" else args.threads,  # the server has the threads
        }
        translators.append(translator_from(argparse.Namespace(**vars(args) | own), location))
    return translators


def _models_by_direction(locations: list[str]) -> dict[Direction, str]:
    models: dict[Direction, str] = {}
    for location in locations:
        first, *others = (load_model(member).directions for member in members_of(location))
        # Members that share no direction are refused as they are loaded.
        directions = [one for one in first if all(one in own for own in others)] or first
        if not (new := [direction for direction in directions if direction not in models]):
            raise NmtError(
                f"{location} would never be used, since {models[directions[0]]} translates "
                f"{directions[0]} too. Leave one out, or join them with a comma for an ensemble."
            )
        models |= dict.fromkeys(new, location)
    return models


def _suited(name: object, read: Callable[[str, str], object], directions: list[Direction]) -> list[Direction]:
    """Those whose languages a file names. If it names none, it would pass for any, so it is the first's."""
    if len(directions) == 1:
        return directions

    def passes_for(source: str, target: str) -> bool:
        try:
            with logging_only_errors():
                read(source, target)
        except NmtError:
            return False
        return True

    suited = [
        Direction(source, target)
        for source, target in directions
        if passes_for(source, target)
        and not (passes_for(source, NO_LANGUAGE) and passes_for(NO_LANGUAGE, target))
    ] or directions[:1]
    say(f"{name} is used for {', '.join(map(str, suited))}.")
    return suited
