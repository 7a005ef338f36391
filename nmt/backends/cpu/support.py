"""Which networks the kernels can run. They check no bounds, so every weight's shape is checked here."""

from itertools import product

from nmt.model import CUES
from nmt.settings.definition import LEXICON_CHOICES, ModelSettings, Settings
from nmt.store.folder import StoredModel

DECODERS = ("conditional", "bahdanau", "no-attention")
GATES = {"gru": 3, "lstm": 4}

Shapes = dict[str, tuple[int | None, ...]]


def unknown_wiring(shape: ModelSettings) -> str | None:
    if shape.decoder not in DECODERS:
        return f"the decoder {shape.decoder}"
    if shape.attention != "additive":
        return f"the attention {shape.attention}"
    if shape.encoder != "recurrent":
        return f"the encoder {shape.encoder}"
    cells = {shape.encoder_cell, shape.decoder_cell} - set(GATES)
    return f"the cell {min(cells)}" if cells else None


def unsupported_part(model: StoredModel) -> str | None:
    if wiring := unknown_wiring(model.settings.model):
        return wiring
    found = {name: values.shape for name, values in model.weights.items()}
    known = _known_shapes(model.settings, len(model.tokenizer))
    if model.settings.model.phrases:  # the table is of any length
        entries, pairs = (found.get(f"phrases.{name}", (0,))[:1] for name in ("keys", "pairs"))
        known |= {"phrases.keys": entries, "phrases.values": entries, "phrases.pairs": pairs}
    odd = [name for name in found | known if found.get(name) != known.get(name)]
    return f"the weight {odd[0]}" if odd else None


def _known_shapes(settings: Settings, vocab_size: int) -> Shapes:
    shape, is_caption = settings.model, settings.task == "caption"
    embedding, state, memory = shape.embedding_size, shape.decoder_size, 2 * shape.encoder_size
    features, attention = shape.maxout_size or embedding, shape.attention_size
    shapes: Shapes = {"output_bias": (vocab_size,)}

    def layer(name: str, outputs: int, *inputs: int | None, bias: bool = True, suffix: str = "") -> None:
        shapes[f"{name}.weight{suffix}"] = outputs, *inputs
        if bias:
            shapes[f"{name}.bias{suffix}"] = (outputs,)

    def cell(name: str, gates: int, inputs: int, size: int, suffix: str = "") -> None:
        layer(name, gates * size, inputs, suffix=f"_ih{suffix}")
        layer(name, gates * size, size, suffix=f"_hh{suffix}")

    inputs = [] if shape.tie_embeddings else [embedding] * (1 if is_caption else 2)
    shapes |= {f"embeddings.{n}": (vocab_size, width) for n, width in enumerate([*inputs, features])}

    layer("encoder.norm", memory)
    if is_caption:
        layer("encoder.projection", memory, settings.image.feature_size)
    else:
        for depth, way in product(range(shape.encoder_layers), ["_l0", "_l0_reverse"]):
            width = memory if depth else embedding
            cell(f"encoder.layers.{depth}", GATES[shape.encoder_cell], width, shape.encoder_size, way)
        if embedding != memory:
            layer("encoder.shortcut", memory, embedding, bias=False)

    if shape.decoder == "conditional":
        cells = {"first_cell": embedding, "cell": memory}
    else:
        cells = {"cell": embedding + memory}
    for name, width in (cells | {f"upper_cells.{n}": state for n in range(shape.decoder_layers - 1)}).items():
        cell(f"decoder.{name}.gates", GATES[shape.decoder_cell], width, state)
    if settings.has_attention:
        layer("decoder.attention.query", attention, state, bias=False)
        layer("decoder.attention.key", attention, memory, bias=False)
        layer("decoder.attention.score", 1, attention, bias=False)
    if shape.coverage:
        layer("decoder.attention.coverage", CUES, state)
    if shape.context_gate:
        layer("decoder.attention.gate", 1, state)
    if shape.lexicon:
        layer("lexicon.gate", 1, features)
        shapes |= dict.fromkeys(["lexicon.pieces", "lexicon.probabilities"], (vocab_size, LEXICON_CHOICES))
    if shape.phrases:
        layer("phrases.gate", shape.phrase_kinds + 1, features)
        shapes["phrases.letters"] = vocab_size, 2
    layer("decoder.bridge", shape.decoder_layers * state, memory)
    layer("decoder.readout", features * (2 if shape.maxout_size else 1), state + memory + embedding)
    layer("decoder.norm", features)
    return shapes
