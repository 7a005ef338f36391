"""The pairs of an app's strings. Two files whose paths differ only in the language are matched by key."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nmt.base.lines import read_blocks
from nmt.corpora.readers.request import Pair, Request, context_of, in_context
from nmt.documents.apps.keyed_document import KeyedDocument
from nmt.documents.apps.record import RECORD, read_record
from nmt.documents.document import Original
from nmt.documents.known_formats import KEYED, SIDE_BY_SIDE, format_by_ending, format_of, read_document
from nmt.text.languages import best_matches, codes_in_path, primary_language, suits


class Couple(NamedTuple):
    source: Path
    target: Path

    def files(self) -> list[Path]:
        """All that its pairs depend on."""
        return [*self, *filter(Path.is_file, (path.with_name(RECORD) for path in self))]


def couples_among(paths: Sequence[Path], folder: Path, request: Request) -> list[Couple]:
    """One that names no language, as in `values/`, is in English, or in a source that no file names."""
    keyed = [path for path in paths if format_by_ending(path) in KEYED]
    names = {
        path.relative_to(folder).as_posix().replace("Base.lproj", ".lproj"): path
        for path in keyed
        if format_by_ending(path) not in SIDE_BY_SIDE
    }
    named = [_named_for(language, names) for language in request.languages]

    def files_at(place: str, side: int) -> list[Path]:
        language, own = request.languages[side], named[side].get(place, {})
        codes = list(own)
        best = [own[codes[position]] for position in best_matches(language, codes)]
        is_default = primary_language(language) == "en" or (side == 0 and not named[0])
        has_own = language in own and own[language].stat().st_size  # not just a few words in en-GB
        return [names[place]] if is_default and place in names and not has_own else best

    couples = [
        Couple(source, target)
        for place in sorted({*named[0], *named[1]})
        for source in files_at(place, 0)[:1]
        for target in files_at(place, 1)
        if source != target and (format_of(source) or format_of(target))
    ]
    return couples + [Couple(path, path) for path in keyed if format_of(path) in SIDE_BY_SIDE]


def read_side_by_side(path: Path, request: Request) -> Iterator[Pair]:
    return read_couple(Couple(path, path), request)


def read_couple(couple: Couple, request: Request) -> Iterator[Pair]:
    """Read as translating would read it, from the original, so that only what people confirmed is left."""
    records = [read_record(path) for path in couple]
    is_reversed = (primary_language(request.target_lang) == "en" and not records[1]) or bool(
        records[0]
    ) > bool(records[1])
    step = -1 if is_reversed else 1
    (source, target), (source_lang, target_lang) = couple[::step], request.languages[::step]
    data, existing = (b"".join(read_blocks(path)) for path in (source, target))
    original = Original(
        source,
        data,
        source_lang,
        target_lang,
        encodings=request.encoding,
        destination=target,
        existing=existing,
    )
    document = read_document(original, format_by_ending(source) or "")
    assert isinstance(document, KeyedDocument)
    request.skipped.update(+document.skipped)
    for pair in pairs_in(document):
        yield in_context(Pair(*pair[::step]), context_of(pair)) if is_reversed else pair


def pairs_in(document: KeyedDocument) -> Iterator[Pair]:
    for source, target, key in document.confirmed:
        plain, whole = Pair(*document.as_learnt(source, target)), Pair(source, target)
        yield in_context(plain, key, whole if whole != plain else None)


def _named_for(language: str, names: dict[str, Path]) -> dict[str, dict[str, Path]]:
    """By what is left of the path, and by the code in it."""
    found = defaultdict[str, dict[str, Path]](dict)
    for name, path in names.items():
        for code, place in codes_in_path(name):
            if suits(language, code):
                found[place][code] = path
    return found
