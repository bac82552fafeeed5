"""The benchmark's work with JAX. Each timed command prints its milliseconds, without the start of Python."""

import sys
import time
from pathlib import Path

import jax
import jax.numpy as jnp
from jaxlib import xla_client

PROFILE_BYTES = 210e6


def parse(*modules):
    for module in modules:
        xla_client.hlo.hlo_module_from_text(Path(module).read_text())


def read_events(profile):
    planes = jax.profiler.ProfileData.from_file(profile).planes
    assert sum(event.duration_ns for plane in planes for line in plane.lines for event in line.events) > 0


def record(profile):
    """Profiles a loop of small ops on the CPU, often enough to fill the file."""

    def body(x, _):
        for i in range(12):
            x = jnp.tanh(x @ x.T + i) / (1 + x.sum(0))
        return x, None

    step, x = jax.jit(lambda x: jax.lax.scan(body, x, length=50)[0]), jnp.ones((4, 4))
    step(x).block_until_ready()

    def of_calls(calls):
        options = jax.profiler.ProfileOptions()
        options.python_tracer_level = 0
        session = jax._src.lib._profiler.ProfilerSession(options)
        for _ in range(calls):
            step(x).block_until_ready()
        return session.stop()

    Path(profile).write_bytes(of_calls(round(50 * PROFILE_BYTES / len(of_calls(50)))))


start = time.perf_counter()
globals()[sys.argv[1]](*sys.argv[2:])
print((time.perf_counter() - start) * 1e3)
