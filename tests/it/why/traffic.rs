use fusionscope::compilation::{Compilation, Kernel};
use fusionscope::report::findings;

use super::{dump, lines, node, read, xla, xla_case};
use crate::support::compilation;

/// The name, bytes read and bytes written of each kernel at the end.
fn kernels(compilation: &Compilation) -> Vec<(&str, u64, u64)> {
    let timeline = compilation.first().timeline();
    let row = |Kernel { node, traffic, .. }: &Kernel| {
        (timeline.name(*node, timeline.end()), traffic.read(), traffic.written)
    };
    compilation.first().kernels().iter().map(row).collect()
}

#[test]
fn each_kind_of_op_moves_what_it_touches() {
    let compilation = read(
        r#"HloModule m
        sum { a = f32[] parameter(0)  b = f32[] parameter(1)  ROOT c = f32[] add(a, b) }
        body { s = f32[100] parameter(0)  ROOT inside = f32[100] negate(s) }
        test { t = f32[100] parameter(0)  ROOT go = pred[] constant(false) }
        ENTRY main {
          x = f32[100] parameter(0)
          i = s32[] parameter(1)
          rows = s32[10,1] parameter(2)
          square = f32[100] multiply(x, x)
          view = f32[10,10] bitcast(square)
          part = f32[10] dynamic-slice(x, i), dynamic_slice_sizes={10}
          put = f32[100] dynamic-update-slice(x, part, i)
          picked = f32[10] gather(x, rows)
          spread = f32[100] scatter(x, rows, picked), to_apply=sum
          gemm = (f32[10,10], s8[4096]) custom-call(view, view), custom_call_target="__cublas$gemm"
          product = f32[10,10] get-tuple-element(gemm), index=0
          empty = f32[100] custom-call(), custom_call_target="AllocateBuffer"
          start = (f32[100], f32[800]) all-gather-start(x), dimensions={0}
          done = f32[800] all-gather-done(start)
          loop = f32[100] while(x), condition=test, body=body
          unused = f32[100] abs(x)
          dead_end = f32[100] negate(unused)
          ROOT all = (f32[100], f32[800], f32[100], f32[100]) tuple(loop, done, put, spread)
        }"#,
    );
    let expected = [
        ("square", 400, 400),
        ("part", 44, 40),
        ("put", 44, 40),
        ("picked", 80, 40),
        ("spread", 120, 40),
        ("gemm", 400, 400),
        ("start", 400, 3200),
        ("inside", 400, 400),
    ];
    assert_eq!(kernels(&compilation), expected);
}

#[test]
fn a_fusion_reads_only_the_part_that_it_slices() {
    let module = "ENTRY main {
        x = f32[100] parameter(0)
        wide = f64[100] convert(x)
        ROOT part = f64[10] slice(wide), slice={[0:10]}
    }";
    let compilation = dump(module, &["price wide 1 2 part", "fuse wide part fusion"]);
    let written =
        |step| compilation.first().kernel(node(&compilation, "wide"), step).map(|it| it.traffic.written);
    assert_eq!([written(0), written(2)], [Some(800), None]);
    assert_eq!(kernels(&compilation), [("fusion", 40, 80)]);
}

#[test]
fn a_multi_output_fusion_writes_every_output() {
    let module = "ENTRY main {
        x = f32[100] parameter(0)
        a = f32[100] negate(x)
        b = f16[100] convert(a)
        c = f32[100] abs(a)
        ROOT all = (f16[100], f32[100]) tuple(b, c)
    }";
    assert_eq!(kernels(&dump(module, &["fuse a b fusion"])), [("fusion", 400, 600), ("c", 400, 400)]);
}

#[test]
fn two_outputs_of_one_shape_are_both_read() {
    let module = "ENTRY main {
        x = f32[100] parameter(0)
        a = f32[100] negate(x)
        b = f32[100] abs(a)
        ROOT c = f32[100] add(a, b)
    }";
    assert_eq!(kernels(&dump(module, &["fuse a b fusion"])), [("fusion", 400, 800), ("c", 800, 400)]);
}

#[test]
fn stablehlo_has_the_same_rules() {
    let compilation = read(
        "func.func @main(%x: tensor<100xf32>, %i: tensor<i32>) -> tensor<100xf32> {
          %part = stablehlo.slice %x [0:10] : (tensor<100xf32>) -> tensor<10xf32>
          %put = stablehlo.dynamic_update_slice %x, %part, %i : (tensor<100xf32>, tensor<10xf32>, tensor<i32>) -> tensor<100xf32>
          return %put : tensor<100xf32>
        }",
    );
    assert_eq!(kernels(&compilation), [("part", 40, 40), ("put", 44, 40)]);
}

/// The rows of "Traffic between kernels".
fn in_memory(compilation: &Compilation) -> Vec<String> {
    lines(&findings::sections(compilation), "Traffic between kernels").split_off(1)
}

#[test]
fn a_part_that_is_taken_twice_is_read_once() {
    const MIB: u64 = 1 << 20;
    assert_eq!(kernels(&xla_case("half")), [("fusion.1", 32 * MIB, 32 * MIB)]);
    assert_eq!(kernels(&compilation(&xla("half/after.hlo.gz"))), [("fusion.1", 32 * MIB, 32 * MIB)]);
    let read_with = |second_part: &str| {
        let module = format!(
            "inner {{
              p = f32[100] parameter(0)
              a = f32[100] negate(p)
              b = f32[100] abs(p)
              first = f32[10] slice(a), slice={{[0:10]}}
              second = f32[10] slice(b), slice={{[{second_part}]}}
              ROOT sum = f32[10] add(first, second)
            }}
            ENTRY main {{ x = f32[100] parameter(0)  ROOT f = f32[10] fusion(x), kind=kLoop, calls=inner }}"
        );
        kernels(&read(&module))[0].1
    };
    assert_eq!([read_with("0:10"), read_with("10:20")], [40, 80]);
}

#[test]
fn only_the_outputs_that_are_read_back_are_traffic() {
    let made_by_the_pass = "ENTRY main {
        x = f32[256] parameter(0)
        a = f32[256] negate(x)
        b = f64[256] convert(a)
        view = f32[16,16] bitcast(a)
        c = f32[16,16] abs(view)
        d = f32[256] sine(a)
        ROOT all = (f64[256], f32[16,16], f32[256]) tuple(b, c, d)
    }";
    // The 1 KiB of `a` is written once and read twice. The 2 KiB of `b` are only a result.
    assert!(in_memory(&dump(made_by_the_pass, &["fuse a b fusion"]))[0].contains(" | 3 KiB | "));
    let from_the_start = "both {
        p = f32[256] parameter(0)
        a = f32[256] negate(p)
        b = f64[256] convert(p)
        ROOT pair = (f32[256], f64[256]) tuple(a, b)
    }
    ENTRY main {
        x = f32[256] parameter(0)
        f = (f32[256], f64[256]) fusion(x), kind=kLoop, calls=both
        narrow = f32[256] get-tuple-element(f), index=0
        wide = f64[256] get-tuple-element(f), index=1
        c = f64[256] abs(wide)
        ROOT all = (f32[256], f64[256]) tuple(narrow, c)
    }";
    assert!(in_memory(&read(from_the_start))[0].ends_with(" | 4 KiB"));
}

#[test]
fn host_memory_is_reached_at_the_speed_of_pcie() {
    // Each value is 64 MiB, written and read back. PCIe has 32 GiB/s, and the GPU's memory 3,352 GB/s.
    let rows = in_memory(&xla_case("round_trip"));
    assert!(rows[0].starts_with("sin.1.0 f32[4096,4096] | 128 MiB | 40 µs "), "{rows:?}");
    assert!(rows[1].starts_with("copy-start.2 ") && rows[1].contains("| 128 MiB | 3.91 ms "), "{rows:?}");
}

#[test]
fn pinning_launches_nothing() {
    let pinned = compilation(&xla("pin.hlo"));
    assert_eq!(kernels(&pinned), [("y", 4 << 20, 4 << 20)]);
    assert!(findings::sections(&pinned).iter().all(|it| it.title != "Traffic between kernels"));
}

#[test]
fn a_layout_sets_the_size() {
    let cases = [
        ("element-size.hlo", "loose", 1024),
        ("element-size.hlo", "packed", 512),
        ("element-size.hlo", "wide", 4096),
        ("tpu-tiles.hlo", "fusion.21", 4 << 30),
        ("tpu-tiles.hlo", "pts", 128 << 20),
        ("space-before-dimensions.hlo", "y", 128),
    ];
    for (file, name, bytes) in cases {
        let compilation = compilation(&xla(file));
        assert_eq!(
            compilation.first().program().shape(node(&compilation, name)).bytes,
            Some(bytes),
            "{name}"
        );
    }
    let cases = [
        ("f32[]{:T(128)}", Some(512), false),
        ("bf16[3,5]{1,0:T(8,128)(2,1)S(1)}", Some(2048), false),
        ("s8[5]{0:L(4)S(5)}", Some(8), true),
        ("b(f32[2]{0:S(5)})", Some(8), true),
        ("f32[2]{0:T(0)}", None, false),
        ("f32[2]{7}", None, false),
    ];
    for (text, bytes, is_on_host) in cases {
        let compilation = read(&format!("ENTRY main {{ ROOT x = {text} parameter(0) }}"));
        let shape = compilation.first().program().shape(node(&compilation, "x"));
        assert_eq!((shape.bytes, shape.is_on_host), (bytes, is_on_host), "{text}");
    }
}
