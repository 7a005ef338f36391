"""TMX translation memories: each unit holds one sentence in any number of languages."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from nmt.errors import NmtError
from nmt.formats.direction import OtherLanguages
from nmt.formats.inline_codes import plain_text
from nmt.formats.request import Pair, Request, in_context
from nmt.formats.xml_units import read_units
from nmt.text.languages import best_matches


def read_tmx(path: Path, request: Request) -> Iterator[Pair]:
    wanted = request.columns or (request.source_lang, request.target_lang)
    original = ""
    seen: set[str] = set()
    matched = False
    for line, element, _ in read_units(path, "tmx", {"header", "tu"}, request.encoding):
        if element.tag == "header":
            original = element.get("srclang", "").lower()
            continue
        texts: dict[str, str] = {}
        for variant in element.iterfind("tuv"):
            texts.setdefault(variant.get("lang", "").lower(), plain_text(variant.find("seg")))
        seen.update(texts)
        sources, targets = (_variants(language, tuple(texts), original) for language in wanted)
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
        pair = Pair(texts[sources[0]], texts[targets[0]])
        if pair.source.strip() and pair.target.strip():
            request.on_line(line)
            yield in_context(pair, element.findtext("prop[@type='x-context']", ""))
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
