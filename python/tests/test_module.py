"""The module, with real JAX."""

import functools
import gc
import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import fusionscope
import jax
import jax.numpy as jnp
import pytest
from support import COMMAND, EXAMPLES, REPOSITORY, one_kernel, python, saved_in, two_kernels

X = jax.ShapeDtypeStruct((256,), "float32")


def test_every_kind_of_source_gives_the_pass():
    lowered = jax.jit(one_kernel).lower(X)
    lowered.compile()
    first = fusionscope.load(one_kernel, jnp.ones(256))
    for result in [
        first,
        fusionscope.load(one_kernel, x=X),
        fusionscope.load(jax.jit(one_kernel), X),
        fusionscope.load(lowered),
        fusionscope.load(lowered),
        fusionscope.load(first.path),
        fusionscope.load(str(first.path), module="jit_one_kernel"),
    ]:
        findings = result.findings()
        assert (findings["module"], findings["intermediates"]) == ("jit_one_kernel", [])
        assert findings["file"].endswith(".before_fusion.txt")


def test_a_jitted_function_keeps_its_settings():
    @functools.partial(jax.jit, static_argnames="module", donate_argnums=0)
    def apply(x, module):
        return getattr(jnp, module)(x)

    result = fusionscope.load(apply, X, module="cos")
    text = next(result.path.glob("*after_optimizations.txt")).read_text()
    assert " cosine(" in text
    assert "input_output_alias" in text


def test_kernels_are_those_of_the_final_module():
    kernels = fusionscope.load(one_kernel, X).kernels()
    assert (kernels["module"], kernels["stage"], kernels["launches"]) == ("jit_one_kernel", "final", 1)
    [kernel] = kernels["kernels"]
    assert (kernel["runs"], kernel["bytes_read"], kernel["bytes_written"]) == (1, 1024, 1024)
    both = fusionscope.compare(one_kernel, two_kernels, X).kernels()
    assert (both["a"]["launches"], both["b"]["launches"]) == (1, 2)


def test_a_function_in_the_cache_is_dumped_and_the_cache_still_works():
    code = """
import fusionscope, jax
jax.config.update("jax_compilation_cache_dir", "cache")
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.monitoring.register_event_listener(lambda name, **_: name.endswith("cache_hits") and print("hit"))
lower = lambda: jax.jit(lambda x: jax.numpy.tanh(x) * 2).lower(jax.ShapeDtypeStruct((8,), "float32"))
lower().compile()
lower().compile()
print(fusionscope.load(lower()).findings()["file"].split(".")[-2])
lower().compile()
"""
    assert python(code).split() == ["hit", "before_fusion", "hit"]


def test_a_path_needs_neither_jax_nor_the_environment_on_path(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    code = f"""
import sys
sys.modules["jax"] = None
import fusionscope
print(fusionscope.load({str(EXAMPLES / "layer-norm")!r}).findings()["module"])
"""
    assert python(code) == "jit_norm_gelu\n"


def test_a_saved_page_has_source_and_directories_only_if_asked():
    result = fusionscope.load(one_kernel, X)
    secrets = [b"A secret recipe", bytes(Path(__file__).parent), bytes(result.path)]
    for options, expected in [
        ({}, [False, False, False]),
        ({"with_source": True}, [True, False, False]),
        ({"with_directories": True}, [False, True, True]),
    ]:
        result.save("-page.html", **options)
        saved = saved_in(Path("-page.html").read_text())
        assert [secret in saved for secret in secrets] == expected


def test_outside_a_notebook_the_page_is_written_and_named(capsys):
    fusionscope.show(one_kernel, X)
    path, message = capsys.readouterr().err.splitlines()
    assert b"jit_one_kernel" in saved_in(Path(path).read_text())
    assert "no display" in message


def test_a_comparison_is_of_the_two_that_were_loaded():
    comparison = fusionscope.compare(one_kernel, two_kernels, X)
    assert [side["module"] for side in comparison.findings().values()] == [
        "jit_one_kernel",
        "jit_two_kernels",
    ]
    comparison.save("report.md")
    assert "B launches one kernel more than A" in Path("report.md").read_text()

    for name in ["attention", "layer-norm"]:
        shutil.copytree(EXAMPLES / name, Path("both", name))
    comparison = fusionscope.compare(EXAMPLES / "attention", "both")
    comparison.save("report.md")
    assert comparison.findings()["b"]["module"] == "jit_norm_gelu"
    assert "layer-norm (B)" in Path("report.md").read_text()


def test_a_temporary_dump_goes_with_its_result_and_the_users_stays():
    result = fusionscope.load(one_kernel, X)
    path = result.path
    fusionscope.load(path)
    gc.collect()
    assert path.is_dir()
    del result
    gc.collect()
    assert not path.parent.exists()


def test_mistakes_are_named():
    lowered = jax.jit(one_kernel).lower(X)
    Path("cut.hlo").write_bytes(gzip.decompress((EXAMPLES / "loop/before.hlo.gz").read_bytes())[:3000])
    for arguments, error, words in [
        (["missing"], fusionscope.Error, "missing: No such file"),
        (["cut.hlo"], fusionscope.Error, "cut off"),
        (["cut.hlo", X], TypeError, "only argument"),
        ([lowered, X], TypeError, "takes no arguments"),
        ([lowered.compile()], TypeError, "only while it compiles"),
    ]:
        with pytest.raises(error, match=words):
            fusionscope.show(*arguments)


@pytest.mark.corpus
def test_the_manuals_recipe_gives_a_replay_without_a_gpu():
    shutil.copy(Path(os.environ["FUSIONSCOPE_SHARED"], "devices/a100_sxm_80.txtpb"), ".")
    recipe = (REPOSITORY / "docs/python.md").read_text().split("```python")[1].split("```")[0]
    python(recipe + "import shutil; shutil.copytree(result.path, 'dump')")
    done = subprocess.run([COMMAND, "summary", "--json", "dump"], check=True, capture_output=True)
    summary = json.loads(done.stdout)
    assert (summary["module"], summary["matches_xla"]) == ("jit_layer", True)
    assert "A100" in summary["device"]
    assert summary["steps"]["fusion"] > 0
