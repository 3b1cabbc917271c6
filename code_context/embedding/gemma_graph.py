"""EmbeddingGemma 2's text tower as an OpenVINO graph that multiplies in 8-bit integers.

It is written out, not traced from torch, for the sake of three things that no converter does:

- Each token's activations get a scale of their own, so no calibration is needed and a text's vector does not
  depend on its batch.
- Channels are first mixed by small Hadamard rotations, which the weights undo. That spreads out the few huge
  activations that otherwise ruin 8-bit Gemma models.
- Projections are 1x1 convolutions over [strips, channels, 1, tokens]. OpenVINO has fast integer kernels for those
  on every x86 CPU, but for matrix products only on recent ones.

`prepare` checks the result against torch before it is ever used.
"""

import functools
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from code_context.embedding.backend import Vectors
from code_context.embedding.checkpoint import ModelCheckpoint
from code_context.embedding.openvino_import import op, openvino

Node: TypeAlias = Any

ROTATED_CHANNELS = 16
# Without VNNI, products are summed in pairs in 16 bits, which full 8-bit weights would overflow.
LARGEST_WEIGHT = 63
_POINTWISE = ([1, 1], [0, 0], [0, 0], [1, 1])
_HADAMARD = functools.reduce(np.kron, [np.array([[1, 1], [1, -1]]) / 2**0.5] * (ROTATED_CHANNELS.bit_length() - 1))


class Scaled(NamedTuple):
    """`values` times `scale`, one factor per token. The product is put off, since most steps can do without it."""

    values: Node
    scale: Node

    def product(self) -> Node:
        return op.multiply(self.values, self.scale)


def build_graph(checkpoint: ModelCheckpoint) -> Any:
    """Token embeddings and their mask [texts, tokens] in; one pooled vector per text out.

    The embeddings come as [strips, tokens, width]. How they are cut into strips changes only the choice of kernels.
    Every token attends to all others, which is right for texts no longer than the sliding window.
    """
    return _Builder(checkpoint).build()


class _Builder:
    def __init__(self, checkpoint: ModelCheckpoint) -> None:
        self._weights = checkpoint
        self._config = checkpoint.config
        self._width: int = self._config["hidden_size"]
        self._epsilon = _floats(self._config["rms_norm_eps"])
        self._embeddings = op.parameter([-1, -1, self._width], np.float32, name="embeddings")
        self._mask = op.parameter([-1, -1], np.float32, name="mask")
        self._strips = op.gather(op.shape_of(self._embeddings), _ints(0), op.constant(0))
        self._texts_by_tokens = op.shape_of(self._mask)
        self._padding_bias = op.unsqueeze(op.multiply(op.subtract(self._mask, _floats(1)), _floats(1e9)), _ints(1, 2))
        self._rotary_tables: dict[tuple[str, int], tuple[Node, Node]] = {}

    def build(self) -> Any:
        hidden = self._channels_first(self._embeddings, self._width)
        tokens = _quantize(Scaled(hidden, _floats(1)), self._width)
        layers = self._config["num_hidden_layers"]
        gates = np.split(self._weights["ple.per_layer_model_projection.weight"] * self._width**-0.5, layers)
        for number, gate in enumerate(gates):
            layer = f"layers.{number}."
            hidden = op.add(hidden, self._attention(hidden, layer, self._config["layer_types"][number]))
            hidden = op.add(hidden, self._feed_forward(hidden, layer))
            hidden = op.add(hidden, self._per_layer_input(hidden, layer, _project(tokens, gate)))
            hidden = op.multiply(hidden, _floats(self._weights[f"{layer}layer_scalar"]))
        normed = self._by_text(self._norm(Scaled(hidden, _floats(1)), "norm"), self._width)
        # A sum serves as the mean, since the caller normalises.
        pooled = op.reduce_sum(op.multiply(normed, op.unsqueeze(self._mask, _ints(2))), _ints(1), False)
        vectors = op.matmul(pooled, _floats(self._weights["embedding_projection.weight"]), False, True)
        return openvino.Model([vectors], [self._embeddings, self._mask])

    def _attention(self, hidden: Node, layer: str, layer_type: str) -> Node:
        gain = self._weight(f"{layer}input_layernorm")
        to_query, to_key, to_value = (self._weight(f"{layer}self_attn.{name}_proj") * gain for name in "qkv")
        size = len(self._weight(f"{layer}self_attn.q_norm"))
        normed = self._normed_and_quantized(hidden)
        query, key = (
            self._with_positions(self._heads(normed, matrix, size), f"{layer}self_attn.{name}_norm", layer_type)
            for name, matrix in (("q", to_query), ("k", to_key))
        )
        # Values that are rotated beforehand yield a rotated mix, which saves rotating that.
        value = self._heads(normed, _rotated(to_value.T).T, size)
        # Heads that share a key are stacked as further rows, so keys and values need no copies.
        stacked = op.reshape(query, _ints(0, len(to_key) // size, -1, size), True)
        attention = op.softmax(op.add(op.matmul(stacked, key, False, True), self._padding_bias), 3)
        mixed = op.reshape(op.matmul(attention, value, False, False), _ints(0, len(to_query) // size, -1, size), True)
        merged = self._channels_first(op.transpose(mixed, _ints(0, 2, 1, 3)), len(to_query))
        output = _project(_round(Scaled(merged, _floats(1))), self._weight(f"{layer}self_attn.o_proj"))
        return self._norm(output, f"{layer}post_attention_layernorm")

    def _feed_forward(self, hidden: Node, layer: str) -> Node:
        gain, down = self._weight(f"{layer}pre_feedforward_layernorm"), self._weight(f"{layer}mlp.down_proj")
        normed = self._normed_and_quantized(hidden)
        gate, up = (_project(normed, self._weight(f"{layer}mlp.{name}_proj") * gain) for name in ("gate", "up"))
        inner = _quantize(Scaled(op.multiply(_gelu(gate.product()), up.values), up.scale), down.shape[1])
        return self._norm(_project(inner, down), f"{layer}post_feedforward_layernorm")

    def _per_layer_input(self, hidden: Node, layer: str, signal: Scaled) -> Node:
        inward, outward = (self._weight(f"{layer}ple_block.per_layer_{name}") for name in ("input_gate", "projection"))
        gate = _project(_quantize(Scaled(hidden, _floats(1)), self._width), inward)
        gated = op.multiply(_gelu(gate.product()), self._norm(signal, "ple.per_layer_projection_norm"))
        output = _project(_quantize(Scaled(gated, _floats(1)), len(inward)), outward)
        return self._norm(output, f"{layer}ple_block.post_per_layer_input_norm")

    def _heads(self, normed: Scaled, matrix: Vectors, size: int) -> Node:
        """[texts, heads, tokens, size], each head normalised."""
        by_head = self._by_text(_project(normed, matrix).product(), len(matrix) // size, size)
        heads = op.transpose(by_head, _ints(0, 2, 1, 3))
        mean_square = op.reduce_mean(op.power(heads, _floats(2)), _ints(-1), True)
        return op.multiply(heads, self._inverse_root(mean_square))

    def _with_positions(self, heads: Node, norm: str, layer_type: str) -> Node:
        gain = self._weight(norm)
        if (layer_type, len(gain)) not in self._rotary_tables:
            self._rotary_tables[layer_type, len(gain)] = self._rotary_table(layer_type, len(gain))
        cosine, signed_sine = self._rotary_tables[layer_type, len(gain)]
        heads = op.multiply(heads, _floats(gain))
        swapped = op.concat(op.split(heads, op.constant(3), 2).outputs()[::-1], 3)
        return op.add(op.multiply(heads, cosine), op.multiply(swapped, signed_sine))

    def _rotary_table(self, layer_type: str, size: int) -> tuple[Node, Node]:
        tokens = op.convert(op.gather(self._texts_by_tokens, op.constant(1), op.constant(0)), "f32")
        positions = op.unsqueeze(op.range(_floats(0), tokens, _floats(1), "f32"), _ints(1))
        frequencies = self._config["rope_parameters"][layer_type]["rope_theta"] ** -(np.arange(0, size, 2) / size)
        angles = op.multiply(positions, _floats(np.tile(frequencies, 2)))
        return op.cos(angles), op.multiply(op.sin(angles), _floats(np.repeat([-1, 1], size // 2)))

    def _normed_and_quantized(self, hidden: Node) -> Scaled:
        """The norm's gain is left for the next projection's weights to apply."""
        return _quantize(Scaled(hidden, self._norm_factor(Scaled(hidden, _floats(1)), self._width)), self._width)

    def _norm(self, scaled: Scaled, name: str) -> Node:
        gain = self._weight(name)
        normed = op.multiply(scaled.values, self._norm_factor(scaled, len(gain)))
        return op.multiply(normed, _floats(gain.reshape(1, -1, 1, 1)))

    def _norm_factor(self, scaled: Scaled, channels: int) -> Node:
        length = op.multiply(op.reduce_l2(scaled.values, _ints(1), True), scaled.scale)
        mean_square = op.multiply(op.multiply(length, length), _floats(1 / channels))
        return op.multiply(scaled.scale, self._inverse_root(mean_square))

    def _inverse_root(self, mean_square: Node) -> Node:
        return op.power(op.sqrt(op.add(mean_square, self._epsilon)), _floats(-1))

    def _channels_first(self, tokens_first: Node, channels: int) -> Node:
        shape = op.concat([self._strips, _ints(1, -1, channels)], 0)
        return op.transpose(op.reshape(tokens_first, shape, False), _ints(0, 3, 1, 2))

    def _by_text(self, channels_first: Node, *token_shape: int) -> Node:
        shape = op.concat([self._texts_by_tokens, _ints(*token_shape)], 0)
        return op.reshape(op.transpose(channels_first, _ints(0, 2, 3, 1)), shape, False)

    def _weight(self, name: str) -> Vectors:
        return self._weights[f"{name}.weight"]


def _quantize(scaled: Scaled, channels: int) -> Scaled:
    blocks = np.tile(_HADAMARD[np.newaxis, :, :, np.newaxis, np.newaxis], (channels // ROTATED_CHANNELS, 1, 1, 1, 1))
    return _round(Scaled(op.group_convolution(scaled.values, _floats(blocks), *_POINTWISE), scaled.scale))


def _round(scaled: Scaled) -> Scaled:
    peak = op.maximum(op.reduce_max(op.abs(scaled.values), _ints(1), True), _floats(1e-12))
    low, high = _floats(-128 / 127), _floats(1)
    rounded = op.fake_quantize(op.multiply(scaled.values, op.power(peak, _floats(-1))), low, high, low, high, 256)
    return Scaled(rounded, op.multiply(peak, scaled.scale))


def _project(quantized: Scaled, matrix: Vectors) -> Scaled:
    kernel = _rotated(matrix)[:, :, np.newaxis, np.newaxis]
    step = np.maximum(np.abs(kernel).max(axis=1, keepdims=True), 1e-12) / LARGEST_WEIGHT
    weights = op.multiply(op.convert(op.constant(np.round(kernel / step).astype(np.int8)), "f32"), _floats(step))
    return Scaled(op.convolution(quantized.values, weights, *_POINTWISE), quantized.scale)


def _rotated(matrix: Vectors) -> Vectors:
    rotated: Vectors = (matrix.reshape(-1, ROTATED_CHANNELS) @ _HADAMARD.astype(np.float32)).reshape(matrix.shape)
    return rotated


def _gelu(values: Node) -> Node:
    # The tanh approximation, in the equal form of a sigmoid, which runs twice as fast.
    slope = 2 * (2 / np.pi) ** 0.5
    curve = op.add(op.multiply(op.multiply(values, values), _floats(slope * 0.044715)), _floats(slope))
    return op.multiply(values, op.sigmoid(op.multiply(values, curve)))


def _floats(values: object) -> Node:
    return op.constant(np.asarray(values, np.float32))


def _ints(*values: int) -> Node:
    return op.constant(np.array(values, np.int64))
