"""Where a run starts: from nothing, from its own checkpoint, or from another model's weights."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from nmt.alignment.word_model.hmm_file import HMM_FILE
from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.base.messages import say
from nmt.settings.config_file import checked, overlay, with_defaults
from nmt.settings.definition import DataSettings, Settings
from nmt.store.directions import in_direction
from nmt.store.ensembles import directions_like
from nmt.store.folder import CorpusFacts, ModelFolder, Weights, load_folder
from nmt.text.conventions import NO_WORDS
from nmt.text.tokenizer import Tokenizer
from nmt.training.checkpoint import LAST_CHECKPOINT, Checkpoint, read_checkpoint
from nmt.training.fine_tuning import with_rehearsal

FINE_TUNING_RATE = 0.001
DROPOUTS = {"dropout", "word_dropout"}
# What the weights depend on, and so what a later command cannot change.
FIXED = {
    "data": {"source_lang", "target_lang", "classes"},
    "tokenizer": {"vocab_size", "algorithm", "sample_size"},
    "model": set(Settings().model.model_dump()) - DROPOUTS,
    "image": {"size", "mean", "std", "feature_size", "sha256"},
    "audio": {"features", "bands", "channels", "layers", "feature_size", "sha256"},
}
ENCODER = {
    "tokenizer": FIXED["tokenizer"],
    "model": {"embedding_size", "encoder_cell", "encoder_layers", "encoder_size"},
}


@dataclass(frozen=True)
class Start:
    settings: Settings
    tokenizer: Tokenizer | None = None
    weights: Weights = field(default_factory=dict)
    checkpoint: Checkpoint | None = None
    corpus: CorpusFacts | None = None
    word_model: Path | None = None
    donor: ModelFolder | None = None


def find_start(settings: Settings, folder: Path, resume: bool, init_from: Path | None) -> Start:
    lender = "translate" if settings.task == "classify" else None  # the task whose encoder it can take
    if resume and (folder / LAST_CHECKPOINT).exists():
        checkpoint = read_checkpoint(folder / LAST_CHECKPOINT)
        if init_from and lender:  # the same command again, whose config has other sizes
            settings = _with_encoder_of(checkpoint.settings, settings)
        settings = with_defaults(settings, checkpoint.settings.model_dump(mode="json"))
        _require_same(settings, checkpoint.settings, f"Cannot resume {folder}")
        return Start(settings, checkpoint.tokenizer, {}, checkpoint, checkpoint.corpus, folder / HMM_FILE)
    if init_from is None:
        return Start(settings)
    parent = load_folder(init_from)
    if parent.settings.task == lender and not settings.audio.features:
        return _from_encoder(settings, parent)
    if settings.task == parent.settings.task == "translate":
        data = settings.data
        found = directions_like(parent, data.source_lang, data.target_lang)
        parent = in_direction(parent, found[0]) if found else parent
        if not (found and _directions_of(data, found[0]) <= set(parent.directions)):
            return _in_other_languages(settings, parent)
        goes_both_ways = all(direction.reverse in parent.directions for direction in parent.directions)
        if goes_both_ways and len(parent.directions) > 1:
            settings = with_defaults(settings, {"data": {"both_directions": True}})
    inherited = parent.settings.model_dump(mode="json", include=FIXED)
    inherited["alignment"] = parent.settings.alignment.model_dump(include={"hmm", "guidance"})
    inherited["audio"]["network"] = parent.settings.audio.network
    inherited |= parent.settings.model_dump(mode="json", include={"task", "image", "search"})
    settings = with_defaults(settings, inherited)
    _require_same(settings, parent.settings, f"Cannot start from {init_from}")
    settings = with_defaults(
        with_rehearsal(settings, parent), {"training": {"learning_rate": FINE_TUNING_RATE}}
    )
    return Start(settings, parent.tokenizer, parent.weights, None, parent.corpus, init_from / HMM_FILE)


def _directions_of(data: DataSettings, main: Direction) -> set[Direction]:
    data = data.model_copy(update={"source_lang": main.source, "target_lang": main.target})
    given = {data.direction_of(corpus) for corpus in (*data.train, *data.words, *(data.rehearsal or ()))}
    return given | {direction.reverse for direction in given if data.learns_reverse_of(direction)}


def _in_other_languages(settings: Settings, parent: ModelFolder) -> Start:
    """Only the network's shape is bound to stay. All else is as in a new run."""
    shape = {"model": FIXED["model"]}
    earlier = parent.settings.model_dump(
        mode="json", include=shape | {"data": {"source_lang", "target_lang"}}
    )
    settings = with_defaults(settings, earlier)
    _require_same(settings, parent.settings, f"Cannot start from {parent.folder}", shape)
    say(
        f"{parent.folder} translates {', '.join(map(str, parent.directions))}. Its weights are carried over "
        "to a new vocabulary, and the new model knows only the directions that it is trained on."
    )
    return Start(settings, donor=parent)


def with_tokenizer_of(folder: Path, start: Start) -> Start:
    other = load_folder(folder)
    if other.tokenizer is None or start.settings.audio.features:
        raise NmtError("A speech classifier has no tokenizer. Leave out --tokenizer-from.")
    if start.tokenizer is None:
        direction, tokenizer = start.settings.data.direction, other.tokenizer
        if direction in other.directions:
            tokenizer = in_direction(other, direction).tokenizer or tokenizer
        elif tokenizer.conventions:  # its words are those of other languages
            tokenizer = Tokenizer(tokenizer.model, NO_WORDS)
        return replace(start, tokenizer=tokenizer)
    if start.tokenizer.model != other.tokenizer.model:
        raise NmtError(
            f"The weights that this run starts from have another tokenizer than {folder}. "
            "Leave out --tokenizer-from."
        )
    return start


def _from_encoder(settings: Settings, parent: ModelFolder) -> Start:
    """A text classifier takes the tokenizer, the source embedding and the encoder, and so their sizes too."""
    weights = parent.weights
    taken = {name: weights[name] for name in weights if name.startswith("encoder.") or name == "embeddings.0"}
    return Start(_with_encoder_of(parent.settings, settings), parent.tokenizer, taken)


def _with_encoder_of(earlier: Settings, settings: Settings) -> Settings:
    own = settings.model_dump(mode="json", exclude_unset=True)
    return checked(overlay(own, earlier.model_dump(mode="json", include=ENCODER)))


def _require_same(
    settings: Settings, earlier: Settings, refusal: str, fixed: dict[str, set[str]] = FIXED
) -> None:
    now, before = settings.model_dump(include=fixed), earlier.model_dump(include=fixed)
    differences = [
        f"{section}.{key} is {value}, but was {'unset' if was is None else was}"
        for section, values in now.items()
        for key, value in values.items()
        if value != (was := before[section][key])
    ]
    if settings.task != earlier.task:
        differences = [f"the task is {settings.task}, but was {earlier.task}"]
    if differences:
        raise NmtError(f"{refusal}: {'; '.join(differences)}. Leave that out, or train a new model.")


def require_same_corpus(digests: dict[str, str], start: Start) -> None:
    if not start.checkpoint:
        return
    earlier = start.checkpoint.settings.data
    given = {
        "monolingual": [one.location for one in earlier.mono] or ["none"],
        "training": [one.location for one in (*earlier.train, *earlier.words, *earlier.related)]
        + ["their reverses"] * earlier.both_directions,
        "validation": [earlier.valid.location if earlier.valid else "held-out pairs"],
    }
    for purpose in given:
        if digests.get(purpose) != start.checkpoint.digests.get(purpose):
            names = " and ".join(given[purpose])
            raise NmtError(
                f"Cannot resume: the {purpose} corpus differs from the one that the run had ({names}). "
                "Give that one, or use --init-from with a new --out."
            )
