"""A gettext catalogue or template: a fuzzy translation for each entry that has none."""

import re
from typing import NamedTuple

from nmt.base.encodings import marked_encoding
from nmt.base.errors import OtherLanguages
from nmt.base.messages import warn
from nmt.documents import po_header
from nmt.documents.document import Document, FindIdentical, Original, Splicer
from nmt.documents.notes import AUTHOR, notes_of
from nmt.documents.po_parser import LETTERS, Catalogue, Entry, Part, language_of_folder, plural_rule
from nmt.documents.po_string import PoString, marks_in
from nmt.text.languages import is_language_code, language_called, suits
from nmt.text.placeholders import placeholders_in

WIDTH = 79  # columns, as gettext wraps
ESCAPES = str.maketrans({character: f"\\{letter}" for letter, character in LETTERS.items() if character})
# A translator answers these with a name or an address.
CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}


class _Task(NamedTuple):
    entry: Entry
    forms: dict[str, PoString]  # by keyword


class PoDocument(Document):
    def __init__(self, original: Original) -> None:
        super().__init__(original)
        self._catalogue = Catalogue(original.path, original.encodings, original.data)
        self._splicer = Splicer(self._catalogue.text)
        entries = list(self._catalogue.entries())
        self._header = next((entry for entry in entries if entry.is_header), None)
        entries = [entry for entry in entries if "msgid" in entry.parts and not entry.is_header]
        self._is_template = self._check_language(any(any(entry.translations) for entry in entries))
        self._fields = (
            po_header.new_fields(self._catalogue, original.target_lang) if self._is_template else {}
        )
        self._find_plural_rule([entry for entry in entries if "msgid_plural" in entry.parts])
        self._key_marks = marks_in(entry.parts["msgid"].text for entry in entries)
        self._tasks: list[_Task] = []
        for entry in entries:
            self._add(entry)

    def remember(self, find: FindIdentical) -> None:
        for task in self._tasks:
            for string in task.forms.values():
                string.remember(find)

    def to_bytes(self) -> bytes:
        if not self._tasks:
            return self.original.data
        for entry, forms in self._tasks:
            self._write_notes(entry, notes_of([string.message for string in forms.values()]))
            self._mark_fuzzy(entry)
            self._write(entry, forms)
        if self._is_template and self._header:  # a fuzzy header says that it is still to be filled in
            for text, start, end in self._header.comments:
                if text.strip() == "#, fuzzy":
                    self._splicer.replace(start, self._splicer.text.index("\n", end) + 1, "")
        encoding = self._catalogue.encoding
        if self._needs_utf_8(self._splicer.result()):
            encoding, self._fields = "UTF-8", self._fields | po_header.UTF_8
        return po_header.with_fields(self._splicer, self._header, self._fields).encode(
            encoding, "surrogateescape"
        )

    def _needs_utf_8(self, text: str) -> bool:
        """The charset stays if the header names it, and it can hold the translation."""
        if marked_encoding(self.original.data) not in (None, "utf-8"):
            return False
        charset = re.search(r"charset=\s*([\w.:-]+)", self._catalogue.header("Content-Type"), re.IGNORECASE)
        if not charset:
            return bool(self._fields) or not text.isascii()
        try:
            return text.encode(charset[1], "surrogateescape") != text.encode(
                self._catalogue.encoding, "surrogateescape"
            )
        except (LookupError, ValueError):
            return True

    def _check_language(self, has_translations: bool) -> bool:
        """Whether this is a template. The source language's own empty catalogue often serves as one."""
        original, language = self.original, self._catalogue.language()
        if language and not (is_language_code(language) or language_called(language, [])):
            language = None
        if language and suits(original.target_lang, language):
            return not has_translations and not self._catalogue.header("Language")
        if language and not has_translations and suits(original.source_lang, language):
            folder = language_of_folder(original.destination) if original.destination else ""
            language = language if folder and suits(original.source_lang, folder) else None
        if language:
            raise OtherLanguages(
                f"{original.path} is a catalogue for {language}, and the model translates into "
                f"{original.target_lang}. Use another model, or correct the file's Language header."
            )
        return not has_translations

    def _find_plural_rule(self, plurals: list[Entry]) -> None:
        """The header's, or else the language's, unless the catalogue's own plurals show that it has two."""
        rule = plural_rule(self._fields.get("Plural-Forms") or self._catalogue.header("Plural-Forms"))
        if not rule:
            counts = {len(entry.translations) for entry in plurals if any(entry.translations)}
            field = (
                po_header.TWO_FORMS if counts == {2} else po_header.plural_forms_of(self.original.target_lang)
            )
            rule = plural_rule(field)
            self._fields |= {"Plural-Forms": field} if plurals else {}
        assert rule
        self._form_count, forms = rule.forms, [rule.form_for(number) for number in range(200)]
        self._form_for_one, self._is_only_for_one = forms[1], forms.count(forms[1]) == 1

    def _add(self, entry: Entry) -> None:
        parts, flags, context = entry.parts, entry.flags, entry.context
        address = f"{self.original.path}, line {self._splicer.line_of(parts['msgid'].start)}"
        if "fuzzy" not in flags:
            self.confirmed |= {(context, parts["msgid"].text, text) for text in entry.translations if text}
        if entry.unopened:
            warn(f'{address}: a string has no opening ", so the entry was left as it is. Add the quote.')
        may_replace = self.original.retranslate and "fuzzy" in flags
        sources = self._sources(entry)
        wanted = {
            key: text
            for key, text in sources.items()
            if may_replace or key not in parts or not parts[key].text
        }
        # A finished entry with fewer forms than the rule has is a person's, and is not made fuzzy for that.
        is_done = all(entry.translations) and not may_replace
        if is_done or not wanted or entry.unopened or parts["msgid"].text in CREDITS | {""}:
            self.kept += 1
            return
        strings = {
            text: PoString(text, flags, self._key_marks, address, context)
            for text in dict.fromkeys(wanted.values())
        }
        self._tasks.append(_Task(entry, {keyword: strings[text] for keyword, text in wanted.items()}))
        self.passages += [string.message for string in strings.values()]

    def _sources(self, entry: Entry) -> dict[str, str]:
        """What each msgstr translates."""
        singular = entry.parts["msgid"].text
        if "msgid_plural" not in entry.parts:
            return {"msgstr": singular}
        plural = entry.parts["msgid_plural"].text
        # "One file" will not do for a form that is also used for 21.
        in_singular, in_plural = placeholders_in(singular), placeholders_in(plural)
        fits = in_singular == in_plural or (self._is_only_for_one and set(in_singular) <= set(in_plural))
        for_one = singular if fits and self._form_count > 1 else plural
        return {
            f"msgstr[{form}]": for_one if form == self._form_for_one else plural
            for form in range(self._form_count)
        }

    def _write_notes(self, entry: Entry, notes: list[str]) -> None:
        """As a translator's comments, which msgmerge keeps. They replace those of an earlier run."""
        lead, splicer = f"# {AUTHOR}: ", self._splicer
        for text, start, end in entry.comments if notes else ():
            if text.startswith((f"{lead}confidence ", f"{lead}match ")):
                splicer.replace(start, splicer.text.index("\n", end) + 1, "")
        others = [comment for comment in entry.comments if comment.text[1:2].strip()]
        lines = "".join(lead + note + splicer.newline for note in notes)
        splicer.insert([*others, *entry.parts.values()][0].start, lines)

    def _mark_fuzzy(self, entry: Entry) -> None:
        if "fuzzy" in entry.flags:
            return
        if flags := [comment for comment in entry.comments if comment.text.startswith("#,")]:
            self._splicer.insert(flags[-1].start + 1, ", fuzzy")
            return
        previous = [comment for comment in entry.comments if comment.text.startswith("#|")]
        self._splicer.insert([*previous, *entry.parts.values()][0].start, "#, fuzzy" + self._splicer.newline)

    def _write(self, entry: Entry, forms: dict[str, PoString]) -> None:
        newline, old = (
            self._splicer.newline,
            {key: part for key, part in entry.parts.items() if "msgstr" in key},
        )
        texts = {string: string.translation() for string in dict.fromkeys(forms.values())}
        last: Part = [*old.values()][-1]
        for keyword, string in forms.items():
            lines = newline.join(_lines(keyword, texts[string], "no-wrap" not in entry.flags))
            if keyword in old:
                self._splicer.replace(old[keyword].start, old[keyword].end, lines)
            else:
                self._splicer.insert(last.end, newline + lines)
        # A template has two forms, and a language may have fewer.
        needed = [*old.values()][: self._form_count]
        if len(old) > len(needed) and ("fuzzy" in entry.flags or not any(entry.translations[len(needed) :])):
            self._splicer.replace(needed[-1].end, last.end, "")


def _lines(keyword: str, text: str, wrap: bool) -> list[str]:
    """A keyword and its strings, laid out as gettext does."""
    lines: list[str] = []
    for paragraph in re.findall(r"[^\n]*\n|[^\n]+", text):
        lines.append("")
        for word in re.split("(?<= )(?! )", paragraph.translate(ESCAPES)):
            if wrap and lines[-1] and len(lines[-1]) + len(word) + 2 > WIDTH:
                lines.append("")
            lines[-1] += word
    if len(lines) == 1 and not (wrap and len(keyword) + len(lines[0]) + 3 > WIDTH):
        return [f'{keyword} "{lines[0]}"']
    return [f'{keyword} ""', *(f'"{line}"' for line in lines)]
