use fusionscope::compilation::{Compilation, GroupBy, NO_SOURCE};
use fusionscope::program::Scope;
use fusionscope::report::explanation::Explanation;
use fusionscope::report::summary::Summary;
use fusionscope::report::{Block, Cell, Prose, findings};

use super::{dump, lines, node, read};
use crate::support::drops::{Dropped, named};
use crate::support::scripted::dump_without_module;

/// Two equal layers. In each, `scale` is copied into two users, and `act` reaches a library call through a bitcast.
pub fn layers() -> String {
    let layer = |n: usize, input: &str| {
        let from = |scope: &str, line: u32| {
            let op_name = format!("jit(step)/jvp(layer_{n})/{scope}/op");
            format!(r#"metadata={{op_name="{op_name}" source_file="/src/model.py" source_line={line}}}"#)
        };
        let (norm, act, gate) = (from("norm", 3), from("mlp", 7), from("mlp", 8));
        format!(
            r#"scale.{n} = f32[256] negate({input}), {norm}
            act.{n} = f32[256] tanh(scale.{n}), {act}
            gate.{n} = f32[256] sine(scale.{n}), {gate}
            view.{n} = f32[16,16] bitcast(act.{n})
            gemm.{n} = f32[256] custom-call(view.{n}), custom_call_target="__cublas$gemm"
            out.{n} = f32[256] add(gemm.{n}, gate.{n}), {gate}
            "#
        )
    };
    let (first, second) = (layer(0, "x"), layer(1, "y"));
    format!(
        "HloModule layers\nENTRY main {{ x = f32[256] parameter(0)\n y = f32[256] parameter(1)\n {first}{second}
        ROOT all = (f32[256], f32[256]) tuple(out.0, out.1) }}"
    )
}

pub fn layer_steps() -> Vec<String> {
    let steps = [
        "price scale.N 2 5 act.N gate.N",
        "refuse act.N not fusing because there are only bitcast users",
        "refuse gemm.N the producer is not fusible",
        "fuse scale.N act.N fusion.1N",
        "fuse scale.N gate.N fusion.2N",
        "refuse fusion.1N not fusing because there are only bitcast users",
        "price fusion.2N 5 4 out.N",
    ];
    ["0", "1"].iter().flat_map(|layer| steps.map(|step| step.replace('N', layer))).collect()
}

pub fn fused_layers() -> Compilation {
    dump(&layers(), &layer_steps().iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn findings_fold_equal_layers() {
    let sections = findings::sections(&fused_layers());
    let rows = |title| lines(&sections, title).split_off(1);
    // Each value is 1 KiB, written once and read once, at 1 MB/s. What only the root reads is no intermediate.
    let in_memory = [
        "layer_N/mlp · model.py:7 | fusion.10 f32[256] | 2 | 4 KiB | 4.1 ms | only bitcast users",
        "layer_N/mlp · model.py:8 | fusion.20 f32[256] | 2 | 4 KiB | 4.1 ms | not worth it",
        "beside layer_N/mlp · model.py:8 | gemm.0 f32[256] | 2 | 4 KiB | 4.1 ms | not fusible",
    ];
    assert_eq!(rows("Traffic between kernels"), in_memory);
    assert_eq!(
        rows("Refusals")[0],
        "tanh: not fusing because there are only bitcast users · fusion.10 | 2 | 4"
    );
    assert_eq!(
        rows("Near misses"),
        ["layer_N/mlp · model.py:8 | fusion.20 f32[256] | 2 | 1 µs | 4 µs | step 7"]
    );
    assert_eq!(rows("Most duplicated"), ["layer_N/norm · model.py:3 | scale.0 f32[256] | 2 | 2 | round 1"]);
    assert_eq!(
        rows("Largest fusions")[0],
        "layer_N/mlp · model.py:7 | fusion.10 f32[256] | 2 | 2 | 2 KiB | negate, tanh"
    );
    assert_eq!(rows("Kernels by computation"), ["main | 10 | 8 | 6 µs"]);
    assert_eq!(rows("By source line")[0], "model.py:8 | 10 KiB | 4");
}

#[test]
fn a_value_is_traced_through_tuples_and_barriers() {
    let compilation = read(
        "ENTRY main {
          x = f32[256] parameter(0)
          small = f32[1] slice(x), slice={[0:1]}
          large = f32[256] negate(x)
          pair = (f32[1], f32[256]) tuple(small, large)
          held = (f32[1], f32[256]) opt-barrier(pair)
          part = f32[256] get-tuple-element(held), index=1
          ROOT out = f32[256] sine(part)
        }",
    );
    let sections = findings::sections(&compilation);
    assert_eq!(lines(&sections, "Traffic between kernels")[1..], ["large f32[256] | 2 KiB"]);
    assert_eq!(
        sections.iter().map(|it| it.title.as_str()).collect::<Vec<_>>(),
        ["Findings in main", "Traffic between kernels", "Kernels by computation"]
    );
}

#[test]
fn a_story_tells_growth_copies_and_source() {
    let mut compilation = fused_layers();
    Dropped::new(&[named("model.py", "\n".repeat(6) + "  y = tanh(x)")])
        .join_later(&mut compilation)
        .unwrap();
    let sections = |name| {
        let (cursor, node) = (compilation.end(), node(&compilation, name));
        Explanation { compilation: &compilation, cursor, node, user: None }.sections()
    };
    let story = sections("fusion.10");
    assert_eq!(
        lines(&story, "Cost"),
        ["Reads 1 KiB and writes 1 KiB (inferred).", "Least time: 2.05 ms, by our own bound"]
    );
    assert_eq!(
        lines(&story, "How it grew"),
        ["1 | – | began as act.0 (tanh)", "2 | 3 µs | round 1: took scale.0 (negate)"]
    );
    assert_eq!(lines(&story, "Also computed elsewhere"), ["1 | scale.0 in fusion.20"]);
    assert_eq!(
        lines(&story, "Source lines of its members"),
        ["1 | model.py:3", "1 | model.py:7: y = tanh(x)"]
    );
    assert_eq!(lines(&story, "Source")[0], "op_name: jit(step)/jvp(layer_0)/mlp/op");
    let gone = sections("scale.0");
    let steps =
        ["– | step 5: fused into fusion.20", "– | step 4: fused into fusion.10", "3 µs | step 1: queued"];
    assert_eq!(lines(&gone, "Its steps as a producer"), steps);
}

#[test]
fn scopes_leave_out_what_jax_adds() {
    let cases = [
        ("jit(step)/jit(main)/transpose(jvp(layer_3))/attention/mul", Some("layer_3/attention")),
        ("jit(step)/transpose(jvp(layer_1))/attention/jvp(layer_1)/attention/neg", Some("layer_1/attention")),
        (
            "call.19/jit(step)/jvp(net/block)/while/body/checkpoint/mlp/jit(_where)/select_n",
            Some("net/block/mlp"),
        ),
        ("jit(step)/jvp()/attention/bqd,bkd->bqk/dot_general", Some("attention")),
        ("jit(run)/jit(main)/while/body/cond/branch_1_fun/sqrt;a/b/c", Some("run")),
        ("jit(run)/reshape[sizes=(1/2)]", Some("run")),
        ("params['a/b']", None),
        ("call.19/broadcast.8", None),
        ("", None),
    ];
    for (op_name, scope) in cases {
        assert_eq!(Scope::parse(op_name).label().as_deref(), scope, "{op_name}");
    }
}

#[test]
fn groups_total_and_filter() {
    let compilation = fused_layers();
    let (grouping, timeline) = (compilation.first().grouping(GroupBy::Scope), compilation.first().timeline());
    let end = timeline.end();
    let groups = grouping.groups().iter().map(|it| (it.label.as_str(), it.instructions, it.kernels_after));
    let groups: Vec<_> = groups.collect();
    assert_eq!(
        (groups[0], groups[2], groups[4]),
        (("layer_0/mlp", 3, 3), ("layer_0/norm", 1, 0), (NO_SOURCE, 5, 2))
    );
    let (fusion, gemm) = (node(&compilation, "fusion.10"), node(&compilation, "gemm.0"));
    assert_eq!((grouping.group_at(timeline, fusion, end), grouping.group_of(gemm)), (Some(0), None));
    let matched =
        |node, time| (0..5).filter(|&it| grouping.matches(timeline, node, time, it)).collect::<Vec<_>>();
    assert_eq!(
        [matched(fusion, 0), matched(fusion, end), matched(gemm, end)],
        [vec![0], vec![0, 2], vec![4]]
    );
}

#[test]
fn a_dump_without_its_module_still_has_refusals() {
    let sections =
        findings::sections(&dump_without_module(&Vec::from_iter(layer_steps().iter().map(String::as_str))));
    assert_eq!(sections.len(), 2);
    assert_eq!(lines(&sections, "Refusals")[1], "not fusing because there are only bitcast users | 4");
}

#[test]
fn reasons_that_differ_only_in_the_instruction_that_they_quote_share_a_row() {
    let steps = ["refuse a No tile for HLO %a = f32[] iota()", "refuse a No tile for HLO %b = f32[] abs(%a)"];
    let compilation = super::dump("m { a = f32[] iota()  b = f32[] abs(a) }", &steps);
    let summary = Summary::of(&compilation);
    let Some(Block::Table(table)) = summary.refusals() else { panic!("there is no table") };
    assert_eq!(table.rows, [[Cell::Count(2), Cell::Text(Prose::new("No tile …"))]]);
    assert_eq!(summary.reasons.len(), 2);
}
