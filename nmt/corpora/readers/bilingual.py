"""The pairs of the files that translators work in: PO, TMX and XLIFF."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

from nmt.base.errors import NmtError, OtherLanguages
from nmt.base.messages import warn
from nmt.corpora.readers.file_tree import declared_languages
from nmt.corpora.readers.request import Pair, Request, in_context
from nmt.documents.plurals import MANY, numbered
from nmt.documents.po.po_parser import Catalogue, Entry, language_of_folder, plural_rule
from nmt.documents.xliff.xliff_codes import Originals, plain_text, spelt
from nmt.documents.xliff.xliff_parser import TAGS, xliff_units
from nmt.documents.xml_document import read_units
from nmt.text.languages import best_matches, primary_language, suits
from nmt.text.placeholders import placeholders_in


def read_catalogue(path: Path, request: Request) -> Iterator[Pair]:
    catalogue = Catalogue(path, request.encoding)
    reverse = _is_catalogue_reversed(catalogue, request)
    rule = plural_rule(catalogue.header("Plural-Forms"))
    forms = (rule.form_for(1), rule.form_for(MANY)) if rule else None
    numbers = rule.numbers() if rule and rule.forms > 2 else []
    if obsolete := catalogue.count_obsolete():
        request.skipped["obsolete"] += obsolete
    line, counted = 1, 0
    for entry in catalogue.entries():
        start = entry.parts["msgid"].start
        line, counted = line + catalogue.text.count("\n", counted, start), start
        if entry.is_header:
            continue
        if entry.unopened:  # a slip of hand editing, which harms no other entry
            warn(f'{path}, line {catalogue.line_of(entry.unopened[0])}: the string has no opening ". Add it.')
            request.skipped["broken entries"] += 1
            continue
        if "fuzzy" in entry.flags:
            request.skipped["fuzzy"] += 1
            continue
        for original, translation in [*_pairs(entry, forms), *_numbered_pairs(entry, numbers)]:
            if not translation.strip():
                request.skipped["untranslated"] += 1
            elif "msgid_plural" in entry.parts and placeholders_in(original) != placeholders_in(translation):
                request.skipped["plural forms with other placeholders"] += 1
            else:
                pair = Pair(translation, original) if reverse else Pair(original, translation)
                request.on_line(line)
                yield in_context(pair, entry.context)


def foreign_catalogues(paths: Sequence[Path], request: Request) -> set[Path]:
    """Catalogues into several languages translate one original, which by gettext's custom is English.

    Taken alone, the one for en_GB would pass for a translation from the other language that was asked for.
    """
    languages = {path: _language_of(path, request) for path in paths}
    counts = Counter(primary_language(language) for language in languages.values() if language)
    if len(counts) < 2:
        return set()
    # A catalogue that names no language is in that of nearly all the others, or else is named for its own.
    usual = next((language for language, count in counts.items() if count >= 0.9 * counts.total()), None)
    return {
        path
        for path, language in languages.items()
        if _is_reversed("en", language or usual or path.stem, request) is None
    }


def _language_of(path: Path, request: Request) -> str | None:
    try:
        return Catalogue(path, request.encoding).language()
    except NmtError:  # which matters only if the file is then read
        return next(iter(declared_languages(path)), language_of_folder(path))


def _is_reversed(original: str | None, translation: str | None, request: Request) -> bool | None:
    """Whether a file between these languages runs against the request. None if it is for others."""
    if suits(request.source_lang, original) and suits(request.target_lang, translation):
        return False
    return (suits(request.target_lang, original) and suits(request.source_lang, translation)) or None


def _is_catalogue_reversed(catalogue: Catalogue, request: Request) -> bool:
    if not (language := catalogue.language()):
        # Nothing is declared, but by gettext's custom a msgid is English.
        return primary_language(request.target_lang) == "en" != primary_language(request.source_lang)
    if (reverse := _is_reversed(None, language, request)) is None:
        raise OtherLanguages(
            f"{catalogue.path} holds translations into {language}, which is neither {request.source_lang} "
            f"nor {request.target_lang}. Check -s and -t, or correct the file's Language header."
        )
    return reverse


def _pairs(entry: Entry, forms: tuple[int, int] | None) -> list[Pair]:
    singular, translations = entry.parts["msgid"].text, entry.translations
    if "msgid_plural" not in entry.parts or not any(translations):
        return [Pair(singular, translations[0])]
    # Without a rule, the plural is known only where there is just one.
    numbers = forms or ((0, 1) if len(translations) == 2 else (0,))
    originals, by_number = (singular, entry.parts["msgid_plural"].text), dict(enumerate(translations))
    return [Pair(text, by_number.get(number, "")) for text, number in zip(originals, numbers, strict=False)]


def _numbered_pairs(entry: Entry, numbers: list[list[int]]) -> Iterator[Pair]:
    for (source, form), target in zip(
        entry.forms(numbers) if entry.plural else [], entry.translations, strict=False
    ):
        if pair := numbered(source, target, form):
            yield Pair(*pair)


def read_tmx(path: Path, request: Request) -> Iterator[Pair]:
    """Each unit holds one sentence in any number of languages."""
    wanted = request.columns or (request.source_lang, request.target_lang)
    original = ""
    seen: set[str] = set()
    matched = False
    for line, element, _ in read_units(path, "tmx", {"header", "tu"}, request.encoding):
        if element.tag == "header":
            original = element.get("srclang", "").lower()
            continue
        segments: dict[str, Element | None] = {}
        for variant in element.iterfind("tuv"):
            segments.setdefault(variant.get("lang", "").lower(), variant.find("seg"))
        seen.update(segments)
        sources, targets = (_variants(language, tuple(segments), original) for language in wanted)
        if not sources or not targets or (sources == targets and len(sources) == 1):
            request.skipped["untranslated"] += 1
            continue
        for language, rivals in zip(wanted, (sources, targets), strict=True):
            if len(rivals) > 1:
                raise NmtError(
                    f"{path}, line {line}: {' and '.join(rivals)} match the language {language}. "
                    f"Choose with --columns, such as --columns {sources[0]},{targets[-1]}."
                )
        matched = True
        context = element.findtext("prop[@type='x-context']", "")
        if pair := _pair_of(segments[sources[0]], segments[targets[0]], {}, context):
            request.on_line(line)
            yield pair
        else:
            request.skipped["untranslated"] += 1
    if seen and not matched:
        raise OtherLanguages(
            f"{path} has no unit in both {wanted[0]} and {wanted[1]}. Its languages are "
            f"{', '.join(sorted(seen))}: name two of them with -s and -t, or with --columns."
        )


@lru_cache(maxsize=1024)  # nearly every unit of a file asks the same question
def _variants(language: str, codes: tuple[str, ...], original: str) -> tuple[str, ...]:
    """The codes that suit a language. Among several, the one that the header calls the original wins."""
    matches = tuple(codes[position] for position in best_matches(language, codes))
    return (original,) if original in matches else matches


def read_xliff(path: Path, request: Request) -> Iterator[Pair]:
    others: set[str] = set()
    matched = False
    for unit in xliff_units(read_units(path, "xliff", TAGS, request.encoding)):
        if (reverse := _is_reversed(unit.source_lang, unit.target_lang, request)) is None:
            others.add(f"{unit.source_lang or '?'} to {unit.target_lang or '?'}")
            request.skipped["other languages"] += 1
            continue
        matched = True
        if reason := unit.doubt() if unit.is_for_translation else "not for translation":
            request.skipped[reason] += 1
            continue
        for segment in unit.segments():
            source, target = (segment.target, segment.source) if reverse else (segment.source, segment.target)
            if not (pair := _pair_of(source, target, unit.originals, unit.context)):
                request.skipped["untranslated"] += 1
            elif reason := unit.doubt_about(segment):
                request.skipped[reason] += 1
            else:
                request.on_line(unit.line)
                yield pair
    if others and not matched:
        raise OtherLanguages(
            f"{path} translates {', '.join(sorted(others))}, not {request.source_lang} to "
            f"{request.target_lang}. Name its languages with -s and -t."
        )


def _pair_of(
    source: Element | None, target: Element | None, originals: Originals, context: str
) -> Pair | None:
    """None if a side has no text."""
    if (
        source is None
        or target is None
        or not all(plain_text(one, originals).strip() for one in (source, target))
    ):
        return None
    if not len(source) and not len(target):
        return in_context(Pair(source.text or "", target.text or ""), context)
    plain, tagged = (Pair(*spelt(source, target, originals, with_tags)) for with_tags in (False, True))
    return in_context(plain, context, tagged if tagged != plain else None)
