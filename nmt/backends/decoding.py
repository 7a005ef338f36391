"""A stored model at work: the batches that its inputs form, and the threads that take them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from nmt.backends.choice import Paths, Precision
from nmt.backends.cpu.frozen_output import FEW
from nmt.backends.cpu.frozen_stepper import FrozenStepper
from nmt.backends.cpu.quick_search import QuickSearch
from nmt.backends.teacher_forcing import Reading, read_targets
from nmt.base.arrays import Input, batches_by_length, padded
from nmt.base.hardware import choose_device, choose_threads, gpu_bytes
from nmt.base.pieces import END
from nmt.base.workers import Workers, chunks_of
from nmt.search.beam import beam_search
from nmt.search.constraints import ConstrainedStepper, Constraint, NoRepeatsStepper
from nmt.search.history import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.search.stepper import NetworkStepper, Stepper
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.store.folder import StoredModel
from nmt.text.flags import repeats_itself

if TYPE_CHECKING:
    from nmt.search.guided import Guide

Item = TypeVar("Item")
Result = TypeVar("Result")

# Hypotheses in one batch. A CPU wants them in its cache, and a GPU wants many.
CPU_ROWS, MOST_GPU_ROWS = 640, 10240
GPU_SHARE = 0.25  # of its memory; a run that validates has the optimiser there too
CPU_SENTENCES = 64  # in the quick search, which reads all their states at every step
PART_LINES = 256
PIECES_PER_ROW = 24  # batches of longer sentences than this hold fewer of them
LOOP_PIECES = 4  # after a loop, no run of this many pieces may come twice
BEHIND = 1.6  # the tuned search gives up a hypothesis once another is this times the beam as probable
GUIDED_MARGIN = 6.0  # nats, since a guide's gains come late
PAIR_ROWS = 4  # a given pair takes as much room as this many hypotheses


def gpu_rows(model: StoredModel, memory_bytes: int) -> int:
    """As many hypotheses as fit. A step holds about six floats for each piece and three for each key."""
    sizes = [one.settings.model for one in (model, *model.partners)]
    floats = sum(
        6 * len(model.tokenizer) + 3 * PIECES_PER_ROW * (2 * one.encoder_size + one.attention_size)
        for one in sizes
    )
    return min(MOST_GPU_ROWS, max(1, int(GPU_SHARE * memory_bytes / (4 * floats))))


class Decoding:
    def __init__(
        self,
        model: StoredModel,
        device: str | None = None,
        threads: int | None = None,
        precision: Precision = "auto",
    ) -> None:
        self.model, self.device = model, choose_device(device)
        self.threads, self.rows = (
            choose_threads(threads, self.device),
            CPU_ROWS if self.device == "cpu" else gpu_rows(model, gpu_bytes(self.device)),
        )
        self._paths = Paths(model, self.device, precision)
        self._workers = Workers(
            self.threads, 1 if self.device == "cpu" and not self._paths.is_tuned else None
        )

    @cached_property
    def searching(self) -> Stepper:
        stepper, no_repeats = self._paths.for_searching(), self.model.settings.search.no_repeats
        return NoRepeatsStepper(stepper, no_repeats) if no_repeats else stepper

    @cached_property
    def _quick_search(self) -> QuickSearch:
        assert isinstance(self.searching, FrozenStepper)
        return QuickSearch(self.searching, self.model.settings.training.label_smoothing)

    @cached_property
    def scoring(self) -> Stepper:
        return self._paths.for_scoring()

    @cached_property
    def linking(self) -> NetworkStepper:
        return self._paths.for_linking()

    def length_limit(self, source_length: int) -> int:
        return round(2 * max(1.0, self.model.corpus.length_ratio) * source_length) + 10

    def search_past_loops(
        self,
        sources: Sequence[list[int]],
        options: SearchOptions,
        constraints: Sequence[Sequence[Constraint]] = (),
        guides: Sequence["Guide"] = (),
    ) -> list[list[Hypothesis]]:
        """Search again where the best translation repeats itself. A ban from the start is slower."""
        results = self.search(sources, options, constraints, guides=guides)
        looping = [n for n, [best, *_] in enumerate(results) if repeats_itself(sources[n], best.pieces)]
        if looping:
            theirs = [constraints[n] for n in looping if constraints]
            stepper = NoRepeatsStepper(self.searching, LOOP_PIECES)
            again = self.search([sources[n] for n in looping], options, theirs, stepper)
            for number, hypotheses in zip(looping, again, strict=True):
                results[number] = [one._replace(after_loop=True) for one in hypotheses]
        return results

    def search(
        self,
        sources: Sequence[Input],
        options: SearchOptions,
        constraints: Sequence[Sequence[Constraint]] = (),
        stepper: Stepper | None = None,
        guides: Sequence["Guide"] = (),
    ) -> list[list[Hypothesis]]:
        """The best hypotheses for each source, best first. Any `constraints` are one list for each."""
        stepper, sources = stepper or self.searching, self._marked(sources)
        if options.length_penalty is None:
            options = replace(options, length_penalty=self.model.settings.search.length_penalty)

        def finished(one: Hypothesis, width: int) -> Hypothesis:
            total = None if guides else one.score * len(one.pieces) ** (options.length_penalty or 0)
            return Hypothesis(one.pieces, one.score, one.attention[:, :width], False, total)

        is_exact = constraints or options.n_best > 1 or not self._paths.is_tuned
        is_quick = isinstance(stepper, FrozenStepper) and not (is_exact or guides) and options.beam < FEW
        margin = math.inf if is_exact else GUIDED_MARGIN if guides else math.log(BEHIND * options.beam)

        def work(batch: list[int]) -> list[list[Hypothesis]]:
            chosen, model = [sources[number] for number in batch], stepper
            if guides:
                from nmt.search.guided import GuidedStepper  # only a memory needs it

                model = GuidedStepper(model, [guides[number] for number in batch])
            if constraints:
                model = ConstrainedStepper(model, [constraints[number] for number in batch])
            search = self._quick_search if is_quick else partial(beam_search, model)
            found = search(padded(chosen), [self.length_limit(len(one)) for one in chosen], options, margin)
            return [
                [finished(one, len(source)) for one in hypotheses]
                for source, hypotheses in zip(chosen, found, strict=True)
            ]

        rows_each = max(options.beam, CPU_ROWS // CPU_SENTENCES * is_quick)
        return self._in_batches(work, list(map(len, sources)), rows_each)

    def read(self, sources: Sequence[Input], targets: Sequence[Input]) -> list[Reading | None]:
        """What the model does as it writes the given targets."""
        return self.over_pairs(partial(read_targets, self.scoring), sources, targets)

    def over_pairs(
        self,
        work: Callable[[list[Input], list[Input]], list[Result]],
        sources: Sequence[Input],
        targets: Sequence[Input],
    ) -> list[Result | None]:
        """`work` takes one batch. A pair that is too long for the model has None."""
        sources = self._marked(sources)
        lengths = [max(map(len, pair)) for pair in zip(sources, targets, strict=True)]
        usable = [number for number, length in enumerate(lengths) if length <= LONGEST_SENTENCE]

        def of_batch(batch: list[int]) -> list[Result]:
            return work([sources[usable[n]] for n in batch], [targets[usable[n]] for n in batch])

        found = dict(
            zip(usable, self._in_batches(of_batch, [lengths[n] for n in usable], PAIR_ROWS), strict=True)
        )
        return [found.get(number) for number in range(len(sources))]

    def in_parts(
        self, work: Callable[[list[Item]], list[Result]], items: list[Item], lengths: list[int]
    ) -> list[Result]:
        """Each thread takes lines from start to finish, so that one runs Python while others run kernels."""
        threads = self._workers.available
        if not 1 < threads <= len(items) // PART_LINES or not self._paths.is_tuned:
            return work(items)
        parts = list(chunks_of(sorted(range(len(items)), key=lengths.__getitem__, reverse=True), PART_LINES))
        return self._shared_out(lambda part: work([items[number] for number in part]), parts)

    def _marked(self, sources: Sequence[Input]) -> Sequence[Input]:
        """A model that writes several languages is told which one by the last piece of the source."""
        mark = self.model.corpus.end_mark
        return sources if mark == END else [[*source[:-1], mark] for source in sources]

    def _in_batches(
        self, work: Callable[[list[int]], list[Result]], lengths: list[int], rows_each: int
    ) -> list[Result]:
        """Each batch holds inputs of like length, and there is one for every thread."""
        most_inputs = max(1, min(self.rows // rows_each, -(-len(lengths) // self._workers.available)))
        batches = [
            one.tolist()
            for one in batches_by_length(lengths, self.rows * PIECES_PER_ROW // rows_each, most_inputs)
        ]
        return self._shared_out(work, batches)

    def _shared_out(self, work: Callable[[list[int]], list[Result]], parts: list[list[int]]) -> list[Result]:
        """`parts` hold each number from 0 once, and the results are in the numbers' order."""
        found = dict(zip(chain(*parts), chain(*self._workers.map(work, parts)), strict=True))
        return [found[number] for number in range(len(found))]
