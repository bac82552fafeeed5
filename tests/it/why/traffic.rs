use fusionscope::analysis::traffic::{self, Traffic};
use fusionscope::replay::Timeline;

use super::{dump, node, read};

/// The name, bytes read and bytes written of each kernel at the end.
fn kernels(timeline: &Timeline) -> Vec<(&str, u64, u64)> {
    let end = timeline.end();
    let row = |node| {
        let traffic = Traffic::of(timeline, node, end);
        (timeline.name(node, end), traffic.read(), traffic.written)
    };
    traffic::kernels(timeline, end).map(row).collect()
}

#[test]
fn each_kind_of_op_moves_what_it_touches() {
    let timeline = read(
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
    assert_eq!(kernels(&timeline), expected);
}

#[test]
fn a_fusion_reads_only_the_part_that_it_slices() {
    let module = "ENTRY main {
        x = f32[100] parameter(0)
        wide = f64[100] convert(x)
        ROOT part = f64[10] slice(wide), slice={[0:10]}
    }";
    let timeline = dump(module, &["price wide 1 2 part", "fuse wide part fusion"]);
    assert_eq!(Traffic::of(&timeline, node(&timeline, "wide"), 0).written, 800);
    assert_eq!(Traffic::of(&timeline, node(&timeline, "wide"), 2).written, 0);
    assert_eq!(kernels(&timeline), [("fusion", 40, 80)]);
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
    let timeline = read(
        "func.func @main(%x: tensor<100xf32>, %i: tensor<i32>) -> tensor<100xf32> {
          %part = stablehlo.slice %x [0:10] : (tensor<100xf32>) -> tensor<10xf32>
          %put = stablehlo.dynamic_update_slice %x, %part, %i : (tensor<100xf32>, tensor<10xf32>, tensor<i32>) -> tensor<100xf32>
          return %put : tensor<100xf32>
        }",
    );
    assert_eq!(kernels(&timeline), [("part", 40, 40), ("put", 44, 40)]);
}
