"""The guide's model after its change.

    JAX_PLATFORMS=cpu python cured.py SPEC FOLDER

compiles it for the GPU that SPEC describes, without having one, and dumps into FOLDER. cured.tar.zst has the
files that fusionscope reads, from JAX 0.12.1 and XLA's h100_sxm.txtpb.
"""

import sys
from pathlib import Path

import jax
import jax.numpy as jnp
from jax import lax
from jax.experimental import topologies


def block(x, w):
    mask, fill = jnp.tril(jnp.ones((1024, 1024), bool)), jnp.float32(-1e30)
    x, mask, fill = lax.optimization_barrier((x, mask, fill))
    s = jnp.einsum("hqe,hke->hqk", x @ w, x, preferred_element_type=jnp.float32)
    s = jnp.where(mask, s, fill)
    return jnp.einsum("hqk,hke->hqe", jax.nn.softmax(s).astype(x.dtype), x), None


def masked(x, ws):
    return jax.vjp(lambda x: lax.scan(jax.checkpoint(block), x, ws)[0], x)[0]


spec, folder = sys.argv[1:]
jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
jax.devices()  # This loads the plugin.
gpus = topologies.get_topology_desc("gpu", "cuda", target_config=Path(spec).read_text(), topology="1x1x1")
place = jax.NamedSharding(jax.sharding.Mesh(gpus.devices, "gpu"), jax.P())
shapes = [jax.ShapeDtypeStruct(it, jnp.bfloat16, sharding=place) for it in [(32, 1024, 64), (8, 64, 64)]]
jax.jit(masked).trace(*shapes).lower(lowering_platforms=("cuda",)).compile(
    {"xla_dump_to": folder, "xla_dump_hlo_pass_re": "priority-fusion", "xla_gpu_autotune_level": 0}
)
