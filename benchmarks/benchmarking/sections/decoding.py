"""Sentences a second on a file: against the peers on one core, and on two cores against one."""

from dataclasses import dataclass, field

from .. import eole_reference, ours, peers
from ..bench import BEAM, Bench
from ..processes import BenchmarkError, Cores
from ..report import Findings, Row, Sample, Target
from ..tuning import Setting, describe

# Our start-up is taken off by subtraction, so the work has to be long beside start-up's jitter.
WORK_SECONDS = 4


@dataclass(frozen=True)
class OurTurn:
    bench: Bench
    cores: Cores
    beam: int
    lines: int
    rates: Sample = field(default_factory=Sample)

    def take(self, start_up_seconds: float) -> None:
        finished = ours.translate(self.bench, self.lines, self.cores, self.beam)
        if finished.seconds <= start_up_seconds:
            raise BenchmarkError("Start-up time hides the work. Use an idle machine and a longer corpus.")
        self.rates.add((self.lines - 1) / (finished.seconds - start_up_seconds), finished.peak_megabytes)


@dataclass(frozen=True)
class PeerTurn:
    peer: peers.Peer
    setting: Setting
    rates: Sample = field(default_factory=Sample)

    def take(self) -> None:
        source = self.peer.bench.input_file(peers.LINES)
        decoded = self.peer.translate(source, self.setting)
        self.rates.add(
            len(self.peer.bench.sentences[: peers.LINES]) / decoded.seconds, decoded.peak_megabytes
        )


def lines_for(seconds: float, pilot_seconds: float, available: int) -> int:
    """How many lines fill `seconds`, if the peers' share took `pilot_seconds`, which jitter can make zero."""
    wanted = round(peers.LINES * seconds / max(pilot_seconds, 1e-3))
    return min(max(wanted, peers.LINES), available)


def _start_up(bench: Bench, cores: Cores) -> float:
    return ours.translate(bench, 1, cores).seconds


def _peer_turn(peer: peers.Peer) -> PeerTurn:
    return PeerTurn(peer, peer.fastest_setting(peer.bench.input_file(peers.LINES)))


def against_eole(bench: Bench) -> Findings:
    """Apart from the rest, since Eole must first be trained."""
    eole = _peer_turn(peers.eole(bench, eole_reference.model(bench)))
    beam = OurTurn(bench, bench.one_core, BEAM, min(5 * peers.LINES, len(bench.sentences)))
    for _ in range(bench.rounds):
        beam.take(_start_up(bench, bench.one_core))
        eole.take()
    row = Row("Beam 5, one core, sentences/s", beam.rates, "Eole", eole.rates, Target("at least", 3.5))
    return Findings([row], [f"Eole's fastest setting: {describe(eole.setting)}."])


def measure(bench: Bench) -> Findings:
    # The pilots size our input, and give CTranslate2 the lengths to match.
    core, available = bench.one_core, len(bench.sentences)
    idle = _start_up(bench, core)
    pilot = {beam: ours.translate(bench, peers.LINES, core, beam).seconds - idle for beam in (BEAM, 1)}
    work = max(WORK_SECONDS, 2.5 * idle)
    beam = OurTurn(bench, core, BEAM, lines_for(work, pilot[BEAM], available))
    greedy = OurTurn(bench, core, 1, lines_for(work, pilot[1], available))
    both = OurTurn(bench, bench.cores, BEAM, lines_for(5 * work, pilot[BEAM], available))
    pieces = peers.shared_pieces(bench)
    tiny, tiny_greedy = (
        _peer_turn(peers.ctranslate2(bench, width, ours.output_file(bench, peers.LINES, width), pieces))
        for width in (BEAM, 1)
    )

    for _ in range(bench.rounds):
        idle = _start_up(bench, core)
        beam.take(idle)
        tiny.take()
        greedy.take(idle)
        tiny_greedy.take()
        both.take(_start_up(bench, bench.cores))

    name = peers.TINY_TRANSFORMER
    rows = [
        Row("Beam 5, one core, sentences/s", beam.rates, name, tiny.rates, Target("at least", 5)),
        Row("Greedy, one core, sentences/s", greedy.rates, name, tiny_greedy.rates, Target("at least", 3.5)),
        Row("Beam 5, two cores, sentences/s", both.rates, "one core", beam.rates, Target("at least", 1.85)),
    ]
    notes = [
        "Decoding includes tokenising and leaves out start-up, which for nmt is the time of the same command "
        "on one line. The input is the training set's distinct sentences in one shuffled order. The peers "
        f"translate the first {peers.LINES:,}; nmt goes on to {beam.lines:,} at beam 5, {greedy.lines:,} "
        f"greedily and {both.lines:,} on two cores, so that its timings are steady.",
        "CTranslate2 cannot run an RNN. It runs an int8 Transformer of Transformer-Tiny's shape (4 + 4 "
        "layers, width 128, feed-forward 256, 4 heads, 4,000 pieces) with random weights, in length-sorted "
        "batches of 64, each forced to the mean length of nmt's translations of it.",
        f"Fastest settings found. CTranslate2 at beam 5: "
        f"{describe(tiny.setting)}; greedy: {describe(tiny_greedy.setting)}.",
    ]
    return Findings(rows, notes)
