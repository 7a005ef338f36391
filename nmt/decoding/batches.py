"""Sources in, hypotheses out: the choice of stepper, the batches, and the threads that take them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import torch
from numpy.typing import NDArray

from nmt.data.batching import Input, batches_by_length, padded
from nmt.errors import NmtError
from nmt.model.network import Network
from nmt.model.plain_stepper import PlainStepper
from nmt.search.beam import SearchOptions, beam_search
from nmt.search.constraints import ConstrainedStepper, Constraint
from nmt.search.ensemble import EnsembleStepper
from nmt.search.history import Hypothesis
from nmt.search.no_repeats import NoRepeatsStepper
from nmt.settings.definition import SearchSettings
from nmt.store.folder import CorpusFacts
from nmt.system.hardware import torch_threads
from nmt.text.flags import repeats_itself
from nmt.values.stepper import Stepper

Precision = Literal["auto", "float32"]
# Hypotheses in one batch. A CPU wants them in its cache, and a GPU wants many.
CPU_ROWS, GPU_ROWS = 640, 5120
PIECES_PER_ROW = 24  # batches of longer sentences than this hold fewer of them
LOOP_PIECES = 4  # after a loop, no run of this many pieces may come twice


class Decoding:
    def __init__(
        self,
        networks: Sequence[Network],
        banned: Sequence[int],
        corpus: CorpusFacts,
        settings: SearchSettings,
        threads: int = 1,
        precision: Precision = "auto",
    ) -> None:
        if precision not in get_args(Precision):
            raise NmtError(f"There is no precision '{precision}'. Choose auto or float32.")
        self.device = networks[0].output_bias.device
        on_cpu = self.device.type == "cpu"
        self.threads, self.rows = (threads, CPU_ROWS) if on_cpu else (1, GPU_ROWS)
        self.growth = 2 * max(1.0, corpus.length_ratio)
        steppers: list[Stepper]
        if on_cpu and precision == "auto":
            from nmt.runtime.frozen_stepper import TunedStepper  # Numba takes a moment to import

            steppers = [TunedStepper(network, banned, corpus.unwritten_pieces) for network in networks]
        else:
            steppers = [PlainStepper(network, banned) for network in networks]
        self.stepper = steppers[0] if len(steppers) == 1 else EnsembleStepper(steppers)
        if settings.no_repeats:
            self.stepper = NoRepeatsStepper(self.stepper, settings.no_repeats)
        self.length_penalty = settings.length_penalty

    def length_limit(self, source_length: int) -> int:
        return round(self.growth * source_length) + 10

    def search_past_loops(
        self,
        sources: Sequence[list[int]],
        options: SearchOptions,
        constraints: Mapping[int, Sequence[Constraint]] | None = None,
    ) -> list[list[Hypothesis]]:
        """Search again where the best translation repeats itself. A ban from the start is slower."""
        results, constraints = self.search(sources, options, constraints), constraints or {}
        looping = [n for n, [best, *_] in enumerate(results) if repeats_itself(sources[n], best.pieces)]
        if looping:
            theirs = {place: constraints[n] for place, n in enumerate(looping) if n in constraints}
            stepper = NoRepeatsStepper(self.stepper, LOOP_PIECES)
            again = self.search([sources[n] for n in looping], options, theirs, stepper)
            for number, hypotheses in zip(looping, again, strict=True):
                results[number] = [one._replace(after_loop=True) for one in hypotheses]
        return results

    def search(
        self,
        sources: Sequence[Input],
        options: SearchOptions,
        constraints: Mapping[int, Sequence[Constraint]] | None = None,
        stepper: Stepper | None = None,
    ) -> list[list[Hypothesis]]:
        """The best hypotheses for each source, best first. `constraints` go by the source's number."""
        constraints = constraints or {}
        if options.length_penalty is None:
            options = replace(options, length_penalty=self.length_penalty)
        share = -(-len(sources) // self.threads)
        most_sentences = max(1, min(self.rows // options.beam, share))
        most_pieces = self.rows * PIECES_PER_ROW // options.beam
        # Sources with constraints have batches of their own, so that the others do not pay for them.
        free = [number for number in range(len(sources)) if number not in constraints]
        batches = [
            np.array(group)[batch]
            for group in (free, list(constraints))
            for batch in batches_by_length([len(sources[n]) for n in group], most_pieces, most_sentences)
        ]
        results: list[list[Hypothesis]] = [[] for _ in sources]

        def work(batch: NDArray[np.int64]) -> None:
            chosen = [sources[number] for number in batch]
            limits = [self.length_limit(len(source)) for source in chosen]
            model = stepper or self.stepper
            if batch[0] in constraints:
                model = ConstrainedStepper(model, [constraints[number] for number in batch])
            found = beam_search(model, padded(chosen).to(self.device), limits, options)
            for number, source, hypotheses in zip(batch, chosen, found, strict=True):
                results[number] = [
                    one._replace(attention=one.attention[:, : len(source)]) for one in hypotheses
                ]

        # Each thread takes whole batches, so the cores never wait for each other within a step.
        with torch_threads(1):
            if self.threads == 1 or len(batches) <= 1:
                for batch in batches:
                    work(batch)
            else:
                with ThreadPoolExecutor(self.threads, "search", torch.set_num_threads, (1,)) as pool:
                    list(pool.map(work, batches))
        return results
