"""Before a search, what each sentence owes; after it, the *faults*: words left out, and words added."""

from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from nmt.base.arrays import Input, padded
from nmt.base.pieces import END
from nmt.search.beam import Fault, Hypothesis
from nmt.search.constraints import Steering
from nmt.search.faithfulness import BYTES, GROUNDED, Debts
from nmt.store.counterparts import SOURCE, TARGET, Counterparts, Words

# Shares of a word's weight. A larger debt makes the search drop articles, to be repaid a step sooner.
OMITTING, ADDING = 0.3, 0.8
MOST_OWED = 1.0  # nats, or a hypothesis of short words would outrun a better one by too much
WIDE_BEAM = 5  # a narrower one cannot take back a hasty step, so it gets less of those shares
INSISTING = 4.0  # times as much, for the faults of a first search
SUSPECT, PER_PIECE = 2.5, 0.1  # nats of weight
IN_SHORT, LONG = 2.0, 14  # nats more for a content word, in a sentence of half so many words or fewer
CONTENT = 4  # letters, from which a word of one piece is taken for a content word
TRADE = 1.0  # nats of log-probability that may be given for one of weight
OTHERS = 8 * BYTES - 1  # a sentence has bits for so many of its weightiest words
BITS = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.float32)  # [8, 256], of each byte


class Ledger:
    """The debts of one batch, and the faults of its hypotheses."""

    def __init__(self, table: Counterparts, inputs: Sequence[Input], steering: Steering, beam: int) -> None:
        self.table, count, size = table, len(inputs), len(table.keys)

        # Each stem of a sentence is owed once, and the weightiest get the bits.
        stems, sentences, places = table.stems(inputs)
        _, firsts = np.unique(sentences * size + stems, return_index=True)
        order = firsts[np.lexsort((-table.weights[SOURCE, stems[firsts]], sentences[firsts]))]
        stems, sentences, places = stems[order], sentences[order], places[order]
        bits = np.minimum(np.arange(len(stems)) - np.searchsorted(sentences, sentences), OTHERS)

        # What each stem that may be written would do for each sentence.
        matches, (owners, entries) = np.zeros((count, size), np.uint32), table.entries_of(stems)
        values = table.roles[SOURCE, entries] << bits[owners] & GROUNDED - 1
        values |= table.roles[TARGET, entries] * np.int64(GROUNDED)
        cells = sentences[owners] * size + table.targets[entries]
        np.bitwise_or.at(matches.ravel(), cells, values.astype(np.uint32))
        self.weights = np.zeros((count, OTHERS + 1), np.float32)  # of each bit's word
        self.places = np.zeros(self.weights.shape, np.int64)
        weights = _weights_of(table, inputs, Words(stems, sentences, places))
        self.weights[sentences, bits] = weights * (bits < OTHERS)
        self.places[sentences, bits] = places

        # A glossary's term and a memory's wording are the user's choice, whatever the corpus has.
        if terms := [(n, *one) for n, own in enumerate(steering.constraints) for one in own]:
            numbers, starts, stops = np.array([(n, source.start, source.stop) for n, source, _ in terms]).T
            bits, inside = np.nonzero((starts <= self.places[numbers].T) & (stops > self.places[numbers].T))
            self.weights[numbers[inside], bits] = 0
            stems, owners, _ = table.stems([[*pieces, END] for *_, pieces in terms])
            matches[numbers[owners], stems] |= GROUNDED
        for number, guide in enumerate(steering.guides):
            self.weights[number] *= 1 - guide.trust.max(axis=0)[self.places[number]]

        share = min(1, (beam - 1) / (WIDE_BEAM - 1))
        factors = np.full_like(self.weights, share)
        for number, faults in enumerate(steering.faults):
            lost = [one.place for one in faults if one.side == SOURCE]
            factors[number, np.isin(self.places[number], lost)] = INSISTING
        self.owed = factors * np.minimum(OMITTING * self.weights, MOST_OWED)
        prices = share * ADDING * table.weights[TARGET]
        if steering.faults:  # but an article's price stays
            prices += (INSISTING - share) * (ADDING * table.weights[TARGET] - MOST_OWED).clip(min=0)
        worth = self.owed.reshape(count, BYTES, 8) @ BITS
        self.debts = Debts(table.stemmer, table.keys, prices, matches, worth)

    def reviewed(self, found: list[list[Hypothesis]]) -> list[list[Hypothesis]]:
        """Each input's hypotheses with their faults, whose cost is taken out of the log-probabilities."""
        numbers, flat = np.repeat(np.arange(len(found)), list(map(len, found))), list(chain(*found))
        stems, owners, places = self.table.stems([one.pieces for one in flat])
        matches = self.debts.matches[numbers[owners], stems]
        settled = np.bitwise_or.reduceat(matches, np.flatnonzero(places == 0))
        is_lost = (settled[:, None] >> np.arange(OTHERS + 1)) % 2 == 0
        costs = (self.owed[numbers] * is_lost).sum(axis=1)
        costs += np.bincount(owners, self.debts.prices[stems] * (matches < GROUNDED))

        faults: list[list[Fault]] = [[] for _ in flat]
        lost, bits = np.nonzero(self.weights[numbers] * is_lost)
        added = np.flatnonzero(self.table.weights[TARGET, stems] * (matches < GROUNDED))
        for side, *columns in [
            (SOURCE, lost, self.places[numbers[lost], bits], self.weights[numbers[lost], bits]),
            (TARGET, owners[added], places[added], self.table.weights[TARGET, stems[added]]),
        ]:
            for owner, place, weight in zip(*(column.tolist() for column in columns), strict=True):
                faults[owner].append(Fault(side, place, weight))
        done = (
            one._replace(log_probability=one.log_probability + cost, faults=own)
            for one, cost, own in zip(flat, costs.tolist(), faults, strict=True)
        )
        return [list(islice(done, len(own))) for own in found]


def _weights_of(table: Counterparts, inputs: Sequence[Input], words: Words) -> np.ndarray:
    """A long sentence can often do without a word, and the corpus's weights say so. A short one cannot."""
    stems, sentences, places = words
    pieces = padded(inputs)
    goes_on = table.stemmer.joins[np.roll(pieces, -1, axis=1)[sentences, places]] == 1
    is_content = (stems > 0) & (goes_on | (table.stemmer.lengths[pieces[sentences, places]] >= CONTENT))
    shortness = (LONG / np.bincount(sentences, stems > 0).clip(min=1) - 1).clip(0, 1)
    return table.weights[SOURCE, stems] + IN_SHORT * shortness[sentences] * is_content


def is_suspect(found: Hypothesis) -> bool:
    """Whether it is worth a second search, which costs more for a long sentence, and mends less of it."""
    return found.fault_weight >= SUSPECT + PER_PIECE * len(found.pieces)


def is_more_faithful(second: Hypothesis, first: Hypothesis) -> bool:
    """A search that insists may write anything to pay its debts, so the model must still believe in it."""
    loss = first.log_probability - second.log_probability * len(first.pieces) / len(second.pieces)
    return first.fault_weight - second.fault_weight > max(0, loss / TRADE)
