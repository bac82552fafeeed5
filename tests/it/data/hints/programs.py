"""For each hint, a program that gets it and the same program after the hint's cure.

    python programs.py SPEC [NAME...]

compiles for the GPU that SPEC describes, without having one, and writes NAME.tar.zst beside this file.
SPEC is one of XLA's target configs. NAME is such as `hoisted-before` or `classifier`, and all are the default.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.experimental import topologies

KEPT_FILES = r"priority_fusion_dump|before_priority-fusion|after_optimizations(\.|-buffer|-live)"


@dataclass
class Program:
    function: Callable[..., Any]
    shapes: list[tuple[int, ...]]
    dtype: Any = jnp.float32
    donated: tuple[int, ...] = ()


def hoisted(is_cured: bool) -> Program:
    def layer(x: Array, w: Array) -> tuple[Array, None]:
        mask, fill = jnp.tri(512, dtype=bool), jnp.float32(-1e30)
        if is_cured:
            x, mask, fill = lax.optimization_barrier((x, mask, fill))
        scores = jnp.where(mask, jnp.einsum("hqe,hke->hqk", x @ w, x), fill)
        return jnp.einsum("hqk,hke->hqe", jax.nn.softmax(scores), x), None

    def masked_layers(x: Array, ws: Array) -> Any:
        return jax.value_and_grad(lambda x: lax.scan(jax.checkpoint(layer), x, ws)[0].sum())(x)

    return Program(masked_layers, [(32, 512, 64), (6, 64, 64)])


def copied(is_cured: bool) -> Program:
    def step(cache: Array, new: Array, position: Array) -> tuple[Array, Array]:
        if is_cured:
            old = lax.dynamic_slice_in_dim(cache, position, 1)
            cache, old = lax.optimization_barrier((cache, old))
            cache = lax.dynamic_update_slice_in_dim(cache, new, position, 0)
            return cache, (cache * cache).sum(0) + ((old - new) * new)[0]
        updated = lax.dynamic_update_slice_in_dim(cache, new, position, 0)
        return updated, (cache * updated).sum(0)

    def overlaps(cache: Array, rows: Array) -> tuple[Array, Array]:
        return lax.scan(lambda cache, it: step(cache, *it), cache, (rows, jnp.arange(50)))

    return Program(overlaps, [(4096, 2048), (50, 1, 2048)], donated=(0,))


def scores(is_cured: bool) -> Program:
    def attention(q: Array, k: Array, v: Array) -> Array:
        if is_cured:
            return jax.nn.dot_product_attention(q, k, v, implementation="cudnn")
        weights = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8)
        return jnp.einsum("bhqk,bkhd->bqhd", weights, v)

    return Program(attention, [(2, 2048, 8, 64)] * 3, jnp.bfloat16)


def undonated(is_cured: bool) -> Program:
    def update(weights: Array, momentum: Array, gradient: Array) -> tuple[Array, Array]:
        momentum = 0.9 * momentum + gradient
        return weights - 0.01 * momentum, momentum

    return Program(update, [(4096, 2048)] * 3, donated=(0, 1) if is_cured else ())


def kept(is_cured: bool) -> Program:
    def layer(x: Array, up: Array, down: Array) -> Array:
        return x + jnp.tanh(x @ up) @ down

    def loss(weights: tuple[Array, ...], x: Array) -> Array:
        for index in range(6):
            with jax.named_scope(f"layer_{index}"):
                apply = jax.checkpoint(layer) if is_cured else layer
                x = apply(x, weights[2 * index], weights[2 * index + 1])
        return (x * x).mean()

    def gradients(x: Array, *weights: Array) -> Any:
        return jax.grad(loss)(weights, x)

    return Program(gradients, [(8192, 128), *[(128, 2048), (2048, 128)] * 6])


def stacked(is_cured: bool) -> Program:
    """The layers of `kept` as a scan, which stacks what it keeps."""

    def layer(x: Array, weights: tuple[Array, Array]) -> tuple[Array, None]:
        return x + jnp.tanh(x @ weights[0]) @ weights[1], None

    def gradients(x: Array, ups: Array, downs: Array) -> Any:
        body = jax.checkpoint(layer) if is_cured else layer
        return jax.grad(lambda weights: (lax.scan(body, x, weights)[0] ** 2).mean())((ups, downs))

    return Program(gradients, [(8192, 128), (6, 128, 2048), (6, 2048, 128)])


def classifier() -> Program:
    """Gets no hint, though a softmax stands between two products and its logits fill the memory."""

    def gradients(x: Array, weights: Array, labels: Array) -> Any:
        def loss(x: Array, weights: Array) -> Array:
            targets = jax.nn.one_hot(labels.astype(int), 16384)
            return -(jax.nn.log_softmax(x @ weights) * targets).sum()

        return jax.grad(loss, (0, 1))(x, weights)

    return Program(gradients, [(8192, 128), (128, 16384), (8192,)])


def accumulated() -> Program:
    """Gets no hint, though a broadcast enters a loop, a buffer is read beside its update, and a sum is returned."""

    def totals(cache: Array, rows: Array, bias: Array) -> tuple[Array, Array, Array]:
        def step(state: tuple[Array, Array], index: Array) -> tuple[tuple[Array, Array], None]:
            cache, total = state
            return (lax.dynamic_update_index_in_dim(cache, rows[index], index, 0), total + cache), None

        cache, total = lax.scan(step, (cache, jnp.zeros_like(cache)), jnp.arange(50))[0]
        return cache, total, jnp.tanh(total) + bias

    return Program(totals, [(4096, 2048), (50, 2048), (4096, 2048)], donated=(0,))


def returned() -> Program:
    """Gets no hint, because its attention's weights are a result."""

    def attention(q: Array, k: Array, v: Array) -> tuple[Array, Array]:
        weights = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8)
        return jnp.einsum("bhqk,bkhd->bqhd", weights, v), weights

    return Program(attention, [(2, 2048, 8, 64)] * 3, jnp.bfloat16)


def dropped() -> Program:
    """Gets no hint, because JAX's call for cuDNN's attention has no dropout."""

    def attention(q: Array, k: Array, v: Array, draws: Array) -> Array:
        weights = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8)
        return jnp.einsum("bhqk,bkhd->bqhd", jnp.where(draws < 0.9, weights / 0.9, 0), v)

    return Program(attention, [*[(2, 2048, 8, 64)] * 3, (2048, 2048)], jnp.bfloat16)


def normed(is_cured: bool) -> Program:
    """Layers with a norm and attention, in which a recomputed op looks much like the one that it repeats."""

    def norm(x: Array, gain: Array) -> Array:
        centred = x - x.mean(-1, keepdims=True)
        return centred * lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-6) * gain

    def layer(x: Array, w: Array) -> Array:
        with jax.named_scope("attention"):
            h = norm(x, w[0, 0])
            q, k, v = ((h @ w[index]).reshape(64, 256, 4, -1) for index in range(1, 4))
            weights = jax.nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8)
            x = x + jnp.einsum("bhqk,bkhd->bqhd", weights, v).reshape(x.shape) @ w[4]
        with jax.named_scope("mlp"):
            return x + jax.nn.gelu(norm(x, w[0, 1]) @ w[5]) @ w[6]

    def loss(ws: tuple[Array, ...], x: Array) -> Array:
        for index, w in enumerate(ws):
            with jax.named_scope(f"layer_{index}"):
                x = (jax.checkpoint(layer) if is_cured else layer)(x, w)
        return (x * x).mean()

    def gradients(x: Array, *ws: Array) -> Any:
        return jax.value_and_grad(loss)(ws, x)

    return Program(gradients, [(64, 256, 256), *[(7, 256, 256)] * 2])


def compile_to(folder: Path, program: Program, spec: str) -> None:
    gpus = topologies.get_topology_desc("gpu", "cuda", target_config=spec, topology="1x1x1").devices
    place = jax.NamedSharding(jax.sharding.Mesh(gpus, "gpu"), jax.P())
    arguments = [jax.ShapeDtypeStruct(shape, program.dtype, sharding=place) for shape in program.shapes]
    traced = jax.jit(program.function, donate_argnums=program.donated).trace(*arguments)
    traced.lower(lowering_platforms=("cuda",)).compile(
        {"xla_dump_to": str(folder), "xla_dump_hlo_pass_re": "priority-fusion", "xla_gpu_autotune_level": 0}
    )


@contextmanager
def without_cudnn() -> Iterator[None]:
    """Gets past JAX's check for cuDNN. XLA dumps the fusion pass, and later fails for want of a GPU."""
    check = "jax._src.cudnn.fused_attention_stablehlo.check_cudnn_version"
    with patch(check, return_value=91000), suppress(jax.errors.JaxRuntimeError):
        yield


def main(spec: str, *names: str) -> None:
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    programs = {make.__name__: make() for make in (classifier, accumulated, returned, dropped)}
    for pair in hoisted, copied, scores, undonated, kept, stacked, normed:
        programs |= {f"{pair.__name__}-before": pair(False), f"{pair.__name__}-after": pair(True)}
    for name in names or programs:
        with tempfile.TemporaryDirectory() as folder:
            with without_cudnn() if name == "scores-after" else nullcontext():
                compile_to(Path(folder), programs[name], Path(spec).read_text())
            files = sorted(it.name for it in Path(folder).iterdir() if re.search(KEPT_FILES, it.name))
            archive = Path(__file__).with_name(f"{name}.tar.zst").resolve()
            options = ["--owner=0", "--group=0", "--numeric-owner", "--mtime=@0", "-I", "zstd -19"]
            subprocess.run(["tar", *options, "-cf", archive, *files], cwd=folder, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
