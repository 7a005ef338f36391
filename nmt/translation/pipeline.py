"""Lines in, translations out: the one path that the command line, `evaluate` and Python share.

A plain sentence goes straight to the search. Any other line takes the long way, through `documents.py`,
which is not even imported until then.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from nmt.decoding.batches import Decoding
from nmt.errors import NmtError
from nmt.formats.lines import MAX_LINE_LENGTH
from nmt.search.beam import SearchOptions
from nmt.search.history import Hypothesis
from nmt.store.folder import StoredModel
from nmt.text.flags import decoding_flags
from nmt.text.options import TextOptions
from nmt.text.reader import Reader
from nmt.translation.result import Sentence, Translation

if TYPE_CHECKING:
    from nmt.translation.documents import Documents, Source


class LineTranslator:
    def __init__(self, model: StoredModel, decoding: Decoding, options: TextOptions) -> None:
        if options.glossary:
            model.require_attention()
        self.model, self.decoding, self.options = model, decoding, options
        self.reader = Reader(model.tokenizer, model.source_lang, model.corpus.long_source)

    @cached_property
    def _documents(self) -> "Documents":
        from nmt.translation.documents import Documents

        return Documents(self.model, self.reader, self.decoding)

    def search(self, lines: Sequence[str], options: SearchOptions) -> list[list[Translation]]:
        """The best translations of each line, best first."""
        if max(map(len, lines), default=0) > MAX_LINE_LENGTH:
            raise NmtError(f"A line is longer than the limit of {MAX_LINE_LENGTH:,} characters. Break it up.")
        lines = [line.removesuffix("\n").removesuffix("\r") for line in lines]  # as a file yields them
        plain = self._plain_sources(lines)
        others = {
            number: self._documents.sources(line, self.options) if line else []
            for number, line in enumerate(lines)
            if number not in plain
        }
        sources = [source for own in others.values() for source in own]
        constraints = {n: one.constraints for n, one in enumerate(sources, len(plain)) if one.constraints}
        pieces = [*plain.values(), *(one.ids for one in sources)]
        found = self.decoding.search_past_loops(pieces, options, constraints)

        results: list[list[Translation]] = [[] for _ in lines]
        for (number, ids), hypotheses in zip(plain.items(), found, strict=False):
            for sentence in self._sentences(None, ids, hypotheses):
                score = sentence.hypothesis.score
                results[number].append(
                    Translation(lines[number], sentence.text, score, sentence.flags, [sentence], self)
                )
        choices = [
            self._sentences(source, source.ids, hypotheses)
            for source, hypotheses in zip(sources, found[len(plain) :], strict=True)
        ]
        if sources:
            self._documents.restore(sources, choices)
        remaining = iter(choices)
        for number, own in others.items():
            results[number] = self._joined(lines[number], [next(remaining) for _ in own])
        return results

    def link(self, translations: Sequence[Translation]) -> None:
        """Link the words of many translations at once, which is faster than one by one."""
        self._documents.link([(one.source, sentence) for one in translations for sentence in one._sentences])

    def _plain_sources(self, lines: Sequence[str]) -> dict[int, list[int]]:
        reader, most = self.reader, self.reader.most_pieces(self.options.split)
        numbers = [number for number, line in enumerate(lines) if reader.is_plain(line, self.options)]
        encoded = self.model.tokenizer.encode([lines[number] for number in numbers])
        return {number: ids for number, ids in zip(numbers, encoded, strict=True) if len(ids) <= most}

    def _sentences(self, source: "Source | None", ids: list[int], found: list[Hypothesis]) -> list[Sentence]:
        limit, sentences = self.decoding.length_limit(len(ids)), []
        for one in found:
            text = self.model.tokenizer.decode(one.pieces)
            flags = decoding_flags(ids, one.pieces, one.attention, limit, one.after_loop)
            sentences.append(Sentence(source.segment if source else None, ids, one, text, text, flags))
        return sentences

    def _joined(self, line: str, choices: list[list[Sentence]]) -> list[Translation]:
        """The nth translation of a line is made of the nth of each sentence."""
        if not choices:
            return [Translation(line, line, 0.0, [], [], self)]
        translations = []
        for rank in range(max(map(len, choices))):
            text, sentences = self._documents.join(line, [own[min(rank, len(own) - 1)] for own in choices])
            score = sum(sentence.hypothesis.score for sentence in sentences) / len(sentences)
            flags = dict.fromkeys(flag for sentence in sentences for flag in sentence.flags)
            translations.append(Translation(line, text, score, list(flags), sentences, self))
        return translations
