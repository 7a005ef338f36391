"""Which two columns of a table hold the source and the target."""

from collections.abc import Sequence

from nmt.base.errors import NmtError, OtherLanguages
from nmt.corpora.readers.request import Request
from nmt.text.languages import best_matches, is_language_code, language_called, primary_language

SOURCE_NAMES = {"source", "src"}
TARGET_NAMES = {"target", "tgt", "trg"}
MAX_LISTED = 20


Columns = tuple[int, int]  # the positions of the source and the target


def choose_columns(names: Sequence[str], textual: Sequence[int], request: Request, where: str) -> Columns:
    """Choose among fields that the format names. `textual` lists the positions of those that hold text."""
    if request.columns:
        return requested_columns(names, request.columns, where)
    if columns := language_columns(names, request, where):
        return columns
    refuse_lone_language(names, request, where)
    if columns := role_columns(names):
        return columns
    if len(textual) < 2:
        raise ask_for_columns(where, "there are not two columns of text", names)
    return textual[0], textual[1]


def requested_columns(names: Sequence[str], wanted: tuple[str, str], where: str) -> Columns:
    positions = []
    for column in wanted:
        matches = find_column(names, column)
        if len(matches) != 1:
            problem = f"several columns are named {column!r}" if matches else f"there is no column {column!r}"
            raise ask_for_columns(where, problem, names)
        positions += matches
    if positions[0] == positions[1]:
        raise ask_for_columns(where, f"{wanted[0]!r} and {wanted[1]!r} are the same column", names)
    return positions[0], positions[1]


def find_column(names: Sequence[str], column: str) -> list[int]:
    """The positions that a number or a name given to --columns can mean."""
    if column.isdecimal():
        return [int(column) - 1] if 1 <= int(column) <= len(names) else []
    exact = [position for position, name in enumerate(names) if name.strip() == column]
    return exact or [
        position
        for position, name in enumerate(names)
        if column.casefold() in (name.strip().casefold(), _leaf(name).casefold())
    ]


def names_both_languages(names: Sequence[str], request: Request) -> bool:
    sources, targets = language_matches(names, request)
    return bool(sources and targets) and len({*sources, *targets}) > 1


def names_another_language(names: Sequence[str], request: Request) -> bool:
    """For en-de, `English, French` is the header of another table, but `English, Englisch` is a pair."""
    named = {language_called(name, request.languages) for name in names} - {None}
    return len(named) > 1 and not named.isdisjoint(map(primary_language, request.languages))


def language_columns(names: Sequence[str], request: Request, where: str) -> Columns | None:
    if not names_both_languages(names, request):
        return None
    sources, targets = language_matches(names, request)
    for language, matches in ((request.source_lang, sources), (request.target_lang, targets)):
        if len(matches) > 1:
            rivals = " and ".join(repr(names[position]) for position in matches)
            raise ask_for_columns(where, f"{rivals} match the language {language}", names)
    return sources[0], targets[0]


def refuse_lone_language(names: Sequence[str], request: Request, where: str) -> None:
    """Asked for en-de, a table of `en` and `fr` must not pass as "the first two columns"."""
    sources, targets = language_matches(names, request)
    if sources or targets:
        missing = request.target_lang if sources else request.source_lang
        error = ask_for_columns(where, f"no column matches the language {missing}", names)
        codes = [leaf for leaf in map(_leaf, names) if is_language_code(leaf) and leaf.lower() != "id"]
        is_for_others = len(codes) > 1 or names_another_language(names, request)
        raise OtherLanguages(str(error)) if is_for_others else error


def role_columns(names: Sequence[str]) -> Columns | None:
    """The columns called `source` and `target`, or the like."""
    leaves = [_leaf(name).lower() for name in names]
    sources = [position for position, leaf in enumerate(leaves) if leaf in SOURCE_NAMES]
    targets = [position for position, leaf in enumerate(leaves) if leaf in TARGET_NAMES]
    return (sources[0], targets[0]) if len(sources) == len(targets) == 1 else None


def ask_for_columns(where: str, problem: str, names: Sequence[str]) -> NmtError:
    listed = ", ".join(f"{number} {name[:40]!r}" for number, name in enumerate(names[:MAX_LISTED], 1))
    if len(names) > MAX_LISTED:
        listed += f" and {len(names) - MAX_LISTED} more"
    return NmtError(
        f"{where}: {problem}. The columns are {listed or 'none'}. "
        "Choose two with --columns SOURCE,TARGET, by name or by number."
    )


def language_matches(names: Sequence[str], request: Request) -> tuple[list[int], list[int]]:
    leaves = [_leaf(name) for name in names]
    source, target = request.source_lang, request.target_lang
    return best_matches(source, leaves, target), best_matches(target, leaves, source)


def _leaf(name: str) -> str:
    """`en` for the nested field `translation.en`. The dots in `English (U.S.)` nest nothing."""
    return name.strip() if "(" in name else name.strip().rpartition(".")[2]
