"""Which networks the runtime can run. Its loops check no bounds, so every weight's shape is checked here."""

from nmt.settings.definition import LEXICON_CHOICES, Settings
from nmt.store.folder import StoredModel

DECODERS = ("conditional", "bahdanau", "no-attention")
GATES = {"gru": 3, "lstm": 4}

Shapes = dict[str, tuple[int | None, ...]]


def unsupported_part(model: StoredModel) -> str | None:
    shape = model.settings.model
    if shape.decoder not in DECODERS:
        return f"the decoder {shape.decoder}"
    if unknown := {shape.encoder_cell, shape.decoder_cell} - set(GATES):
        return f"the cell {min(unknown)}"
    found = {name: values.shape for name, values in model.weights.items()}
    known = _known_shapes(model.settings, len(model.tokenizer))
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
        for depth in range(shape.encoder_layers):
            for way in "_l0", "_l0_reverse":
                cell(
                    f"encoder.layers.{depth}",
                    GATES[shape.encoder_cell],
                    memory if depth else embedding,
                    memory // 2,
                    way,
                )
        if embedding != memory:
            layer("encoder.shortcut", memory, embedding, bias=False)

    cells = (
        {"first_cell": embedding, "cell": memory}
        if shape.decoder == "conditional"
        else {"cell": embedding + memory}
    )
    for name, width in (cells | {f"upper_cells.{n}": state for n in range(shape.decoder_layers - 1)}).items():
        cell(f"decoder.{name}.gates", GATES[shape.decoder_cell], width, state)
    if settings.has_attention:
        for name, sizes in {
            "query": (attention, state),
            "key": (attention, memory),
            "score": (1, attention),
        }.items():
            layer(f"decoder.attention.{name}", *sizes, bias=False)
    if shape.context_gate:
        layer("decoder.attention.gate", 1, state)
    if shape.lexicon:
        layer("lexicon.gate", 1, features)
        shapes |= dict.fromkeys(["lexicon.pieces", "lexicon.probabilities"], (vocab_size, LEXICON_CHOICES))
    layer("decoder.bridge", shape.decoder_layers * state, memory)
    layer("decoder.readout", features * (2 if shape.maxout_size else 1), state + memory + embedding)
    layer("decoder.norm", features)
    return shapes
