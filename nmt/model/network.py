"""Whole networks: an encoder, and the embeddings, decoder and output layer that write from its memory."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nmt.base.pieces import PAD, START
from nmt.model.attention import Memory
from nmt.model.decoder import DECODERS, Decoded
from nmt.model.encoder import Encoder, GridEncoder
from nmt.model.lexical_bias import LexicalBias
from nmt.model.own_classes import class_named
from nmt.model.penalties import NO_PENALTIES, Penalties, divergence, guided_alignment_loss, unevenness
from nmt.model.phrase_bias import Contexts, PhraseBias
from nmt.settings.definition import ModelSettings, Settings
from nmt.store.phrase_table import HISTORY, histories_of


class BaseNetwork(nn.Module):
    """What the networks of all tasks have: tables of embeddings, and dropout that training can scale."""

    def __init__(self, settings: ModelSettings, vocab_size: int, widths: Sequence[int]) -> None:
        """There is a table of embeddings for each of `widths`."""
        super().__init__()
        self.settings = settings
        # Small rows suit the output layer. As inputs they are scaled up to a variance of one.
        self.input_scale = settings.embedding_size**0.5
        self.embeddings = nn.ParameterList(torch.randn(vocab_size, width) / width**0.5 for width in widths)
        self.dropout = nn.Dropout(settings.dropout or 0.0)
        self.word_dropout = settings.word_dropout or 0.0

    def use_dropout(self, share: float) -> None:
        """Set every rate to a share of the settings' own."""
        self.word_dropout = share * (self.settings.word_dropout or 0.0)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = share * (self.settings.dropout or 0.0)

    def embed(self, pieces: Tensor, embedding: Tensor) -> Tensor:
        """[...] to [..., E]."""
        embedded = functional.embedding(pieces, embedding) * self.input_scale
        if self.training and self.word_dropout:
            kept = torch.rand(pieces.shape, device=pieces.device) >= self.word_dropout
            embedded = embedded * kept[..., None]
        return self.dropout(embedded)


class Network(BaseNetwork):
    """Sentences are rows of piece numbers that close with END, and are filled up with PAD."""

    def __init__(self, settings: ModelSettings, vocab_size: int, text_inputs: int) -> None:
        inputs = [] if settings.tie_embeddings else [settings.embedding_size] * text_inputs
        super().__init__(settings, vocab_size, [*inputs, settings.maxout_size or settings.embedding_size])
        self.output_bias = nn.Parameter(torch.zeros(vocab_size))
        self.decoder = class_named(settings.decoder, DECODERS)(settings, 2 * settings.encoder_size)
        self.lexicon = LexicalBias(*self.output_embedding.shape) if settings.lexicon else None
        self.phrases = PhraseBias(settings, *self.output_embedding.shape) if settings.phrases else None

    def encode(self, source: Tensor) -> Memory:
        raise NotImplementedError

    @property
    def target_embedding(self) -> Tensor:
        return self.embeddings[0 if self.settings.tie_embeddings else -2]

    @property
    def output_embedding(self) -> Tensor:
        return self.embeddings[-1]

    def logits(
        self, features: Tensor, weights: Tensor, source: Tensor, contexts: Contexts | None = None
    ) -> Tensor:
        """[B, T, V], from the decoder's features, [B, T, E], its attention, [B, T, S], and B T `contexts`."""
        logits = functional.linear(features, self.output_embedding, self.output_bias).float()
        if self.lexicon:
            logits = logits + self.lexicon(features, weights, source)
        if self.phrases:
            rows, pieces, amounts = self.phrases(
                features.flatten(end_dim=1), weights.flatten(end_dim=1), contexts
            )
            logits = logits.flatten().index_add(0, rows * logits.shape[2] + pieces, amounts).view_as(logits)
        return logits

    def contexts(self, source: Tensor, target: Tensor, own: Tensor | None = None) -> Contexts | None:
        """What each piece of `target`, [B, T], looks up among the phrases."""
        if not self.phrases:
            return None
        return Contexts(
            self.phrases.source_keys(source.cpu().numpy()),
            np.arange(len(target)).repeat(target.shape[1]),
            histories_of(target.cpu().numpy()).reshape(-1, HISTORY),
            None if own is None else own.cpu().numpy(),
        )

    def forward(self, source: Tensor, target: Tensor) -> Decoded:
        """Predict each piece of `target`, [B, T], from `source` and the pieces before it."""
        return self.decoder(self.embed(shifted(target), self.target_embedding), self.encode(source))

    def loss(
        self,
        source: Tensor,
        target: Tensor,
        penalties: Penalties = NO_PENALTIES,
        links: Tensor | None = None,
        own: Tensor | None = None,
    ) -> Tensor:
        """Summed over the target's pieces, and averaged over the passes.

        `links`, [B, T, S], is True where a target piece should attend. `own`, [B, ...], is what the
        phrase table has from each pair.
        """
        source, target = penalties.copies_of(source), penalties.copies_of(target)
        memory = self.encode(source)
        decoded = self.decoder(self.embed(shifted(target), self.target_embedding), memory)
        contexts = self.contexts(source, target, None if own is None else penalties.copies_of(own))
        logits = self.logits(decoded.features, decoded.weights, source, contexts)
        loss = functional.cross_entropy(
            logits.flatten(end_dim=1),
            target.flatten(),
            ignore_index=PAD,
            label_smoothing=penalties.label_smoothing,
            reduction="sum",
        )
        if penalties.coverage:
            loss += penalties.coverage * unevenness(decoded.weights, memory.mask, target != PAD)
        if penalties.guidance and links is not None:
            loss += penalties.guidance * guided_alignment_loss(decoded.weights, penalties.copies_of(links))
        if penalties.consistency:
            loss += penalties.consistency * divergence(logits[::2], logits[1::2])[target[::2] != PAD].sum()
        return loss / penalties.passes


class TranslationNetwork(Network):
    def __init__(self, settings: ModelSettings, vocab_size: int) -> None:
        super().__init__(settings, vocab_size, text_inputs=2)
        recurrent = partial(Encoder, only_summary=settings.decoder == "no-attention")
        self.encoder = class_named(settings.encoder, {"recurrent": recurrent})(settings)

    @property
    def source_embedding(self) -> Tensor:
        return self.embeddings[0]

    def encode(self, source: Tensor) -> Memory:
        """`source` is [B, S]."""
        return Memory(*self.encoder(self.embed(source, self.source_embedding), source != PAD))


class CaptionNetwork(Network):
    def __init__(self, settings: ModelSettings, vocab_size: int, feature_size: int) -> None:
        super().__init__(settings, vocab_size, text_inputs=1)
        self.encoder = GridEncoder(settings, feature_size)

    def encode(self, source: Tensor) -> Memory:
        """`source` is [B, S, F]."""
        return self.encoder(source)


def network_for(settings: Settings, vocab_size: int) -> Network:
    if settings.task == "caption":
        if settings.image.feature_size is None:
            raise ValueError("image.feature_size is unset")
        return CaptionNetwork(settings.model, vocab_size, settings.image.feature_size)
    return TranslationNetwork(settings.model, vocab_size)


def shifted(target: Tensor) -> Tensor:
    """The piece before each of `target`'s, [B, T]."""
    return functional.pad(target[:, :-1], (1, 0), value=START)
