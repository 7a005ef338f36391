"""Xcode's string catalogue, which is JSON with every language in one file."""

import json
import re
from collections.abc import Iterator
from typing import Any, Self

from nmt.base.errors import OtherLanguages
from nmt.documents.apps.json_file import JsonFile
from nmt.documents.apps.keyed_file import Node
from nmt.documents.format_string import printf_flags
from nmt.documents.plurals import Plurals
from nmt.text.languages import best_matches, suits

SUBSTITUTION = re.compile(r"(%(?:\d++\$)?#@\w++@|%arg)")
STRUCTURE = {"variations", "plural", "device", "substitutions", "stringUnit", "value"}  # left out of a key


class XcodeFile(JsonFile):
    verbatim = SUBSTITUTION

    def parse(self) -> Node:
        """Only the target's values are strings."""
        root = self.tree()
        entries = root.children.get("strings")
        if not entries or entries.shape != "group" or "sourceLanguage" not in root.children:
            raise self.error(0, 'a string catalogue has "sourceLanguage" and "strings". Check the file.')
        self._own = root.children["sourceLanguage"].text or ""
        groups = [
            one.children["localizations"]
            for one in entries.children.values()
            if "localizations" in one.children
        ]
        codes = sorted({code for group in groups for code in group.children})
        self.language, self._states = self.original.target_lang, dict[Node, Node]()
        self._source = self._code_for(self.original.source_lang, [self._own, *codes])
        self._target = self._code_for(self.language, [self._own, *codes]) or self.language.replace("_", "-")
        if not self._source:
            raise OtherLanguages(
                f"{self.original.path} has no strings in {self.original.source_lang}. Use another model."
            )
        ours = [group.children.get(self._target) for group in groups]
        for node in [*root.children.values(), *(one for group in groups for one in group.children.values())]:
            if node is not entries and node.name != self._target:
                _ignore(node)
        for entry in entries.children.values():
            for name in entry.children.keys() - {"localizations"}:
                _ignore(entry.children[name])
        for node in filter(None, ours):
            self._find_strings(node)
        return root

    def template(self, plurals: Plurals) -> Self:
        """The other languages are in it only to give the target its place among them."""
        data = json.loads(self.text)
        data["strings"] = dict(self._entries(data["strings"]))
        text = json.dumps(
            data, indent=self._indent or None, separators=(",", " : "), ensure_ascii=self._only_ascii
        )
        self.splicer.replace(0, len(self.text), text)
        return JsonFile.template(self.edited(), plurals)

    def flags(self, text: str) -> list[str]:
        return [] if SUBSTITUTION.search(text) else printf_flags(text, "objc-format")

    def is_plural(self, parent: Node, stem: str, texts: dict[str, str]) -> bool:
        return parent.name == "plural"

    def write(self, text: str, node: Node, source: Node) -> None:
        super().write(text, node, source)
        if state := self._states.get(node):
            self.splicer.replace(*state.value, '"needs_review"')

    def key_of(self, path: tuple[str, ...]) -> str:
        """Such as fr|files|one, for strings, files, localizations, fr, variations, plural, one and so on."""
        return "|".join([*path[3:4], *path[1:2], *(name for name in path[4:] if name not in STRUCTURE)])

    def is_own_key(self, key: str) -> bool:
        return key.startswith(f"{self._target}|")

    def _code_for(self, language: str, codes: list[str]) -> str | None:
        return next((codes[place] for place in best_matches(language, codes)), None)

    def _entries(self, entries: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
        for key, entry in entries.items():
            if not isinstance(entry, dict) or not isinstance(
                languages := entry.get("localizations", {}), dict
            ):
                raise self.error(self.root.children["strings"].children[key].start, "not an entry. Mend it.")
            # Where the source has no value, the key is its text.
            implied = (
                key.strip()
                and suits(self._own, self._source)
                and {"stringUnit": {"state": "new", "value": key}}
            )
            source = languages.get(self._source) or implied
            is_wanted = entry.get("shouldTranslate", True) and entry.get("extractionState") != "stale"
            if is_wanted and isinstance(source, dict) and "stringSet" not in source:
                languages = dict.fromkeys(languages) | {self._target: source}
                yield key, _sorted(dict.fromkeys(entry) | {"localizations": _sorted(languages)})

    def _find_strings(self, node: Node) -> None:
        if node.name == "stringUnit" and (value := node.children.get("value")):
            if state := node.children.get("state"):
                self._states[value], value.is_draft = state, state.text != "translated"
                _ignore(state)
            return
        node.text = None  # such as a formatSpecifier
        if node.shape == "group" and node.name not in ("plural", "device"):
            node.shape = set(node.children)
        for child in node.children.values():
            self._find_strings(child)


def _ignore(node: Node) -> None:
    node.text, node.children, node.shape = None, {}, None


def _sorted(members: dict[str, Any]) -> dict[str, Any]:
    """As Xcode keeps them."""
    return dict(sorted(members.items()))
