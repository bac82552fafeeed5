//! The kernels of the final module, and the fusions that they come from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fusionscope::analysis::search::kernels_named;
use fusionscope::compilation::Compilation;
use fusionscope::program::Family;
use serde_json::Value;

use crate::support::drops::{Dropped, example, example_files, folder, folder_of, named, run_in};
use crate::support::scripted::first_node;
use crate::support::{entries, json, shared};

/// For each final kernel, the kernels after the pass that it holds.
fn final_holds(compilation: &Compilation) -> BTreeMap<&str, BTreeSet<&str>> {
    let (after, last) =
        (compilation.after_pass(), compilation.final_stage().expect("the final module is joined"));
    let end = after.timeline().end();
    let holds = |kernel| {
        let sources = compilation.follow_all(kernel, last.id(), after.id()).into_iter();
        sources.filter(|&it| after.is_kernel(it, end)).map(|it| after.timeline().name(it, end)).collect()
    };
    last.kernel_nodes(0).map(|kernel| (last.program().name_of(kernel), holds(kernel))).collect()
}

#[test]
fn a_renamed_kernel_leads_to_its_fusion_in_both_spellings() {
    let mut compilation = Dropped::new(&example_files("transformer", "")).clean(0);
    let last = example("transformer", "after.hlo").replacen(", ", ", is_scheduled=true, ", 1);
    let last = named("final.hlo", last.replace("%fusion.", "%loop_add_fusion."));
    Dropped::new(&[last]).join_later(&mut compilation).unwrap();
    let (first, last) = (compilation.first(), compilation.last());
    let mut renamed = 0;
    for (name, holds) in final_holds(&compilation) {
        let Some(original) = name.strip_prefix("loop_add_") else { continue };
        assert_eq!(holds, [original].into(), "{name}");
        let kernel = [last.timeline().find(name).unwrap()];
        assert_eq!(
            [kernels_named(&compilation, name), kernels_named(&compilation, &name.replace('.', "_"))],
            [kernel; 2]
        );
        assert_eq!(compilation.follow_all(first_node(&compilation, original), first.id(), last.id()), kernel);
        renamed += 1;
    }
    assert!(renamed > 100);
    assert_eq!(kernels_named(&compilation, "loop_add_fusion.99999"), []);
}

#[test]
fn explain_tells_where_a_final_kernel_comes_from_or_that_nothing_matches() {
    let entry = |rest| format!("ENTRY e {{ p = f32[2] parameter(0) {rest} }}");
    let dump =
        format!("hlo_module_before_fusion: 'HloModule m {}'", entry("a = f32[2] abs(p) b = f32[2] abs(a)"));
    // Either op would fit the wrapped one, and only its place tells which it is.
    let last = format!(
        "HloModule m, is_scheduled=true f {{ q = f32[2] parameter(0) c = f32[2] abs(q) }} {}",
        entry("extra = f32[2] sine(p)  a = f32[2] abs(extra)  wrapped-abs.1 = f32[2] fusion(a), calls=f")
    );
    let folder = folder_of(&[named("dump.txt", dump), named("final.hlo", last)]);
    let explained = |name: &str| {
        let run = run_in(&folder, &format!("explain . {name}"));
        assert_eq!((run.status, run.errors.as_str()), (Some(0), ""));
        run.output
    };
    let wrapped = explained("wrapped_abs_1");
    assert!(
        wrapped.starts_with("wrapped-abs.1\n")
            && wrapped.contains("Before the later passes it was b (inferred).")
            && wrapped.contains("\nb\n"),
        "{wrapped}"
    );
    let new = explained("extra");
    assert!(new.contains("Op           sine") && new.matches("a later pass made it").count() == 1, "{new}");
}

#[test]
fn a_name_that_a_profiler_gives_to_two_kernels_is_ambiguous() {
    let module = "ENTRY e { p = f32[2] parameter(0)  a.1 = f32[2] abs(p)  a-1 = f32[2] sine(a.1) }";
    let folder = folder_of(&[
        named("dump.txt", format!("hlo_module_before_fusion: 'HloModule m {module}'")),
        named("final.hlo", format!("HloModule m, is_scheduled=true {module}")),
    ]);
    let answer = |line| {
        let answer: Value = serde_json::from_str(line).unwrap();
        format!("{} {} {}", answer["name"], answer["kernel"]["name"], answer["kernel"]["ambiguous"])
    };
    let output = run_in(&folder, "explain --json . a_1").output;
    assert_eq!(Vec::from_iter(output.lines().map(answer)), [r#""a.1" "a.1" true"#, r#""a-1" "a-1" true"#]);
}

/// The kernels of a typed final module that come from a typed dump's, as `kernel < part part`.
fn traced(before: &str, last: &str) -> Vec<String> {
    let dump = format!("hlo_module_before_fusion: 'HloModule m {}'", before.replace('\n', " "));
    let last = format!("HloModule m, is_scheduled=true {last}");
    let compilation = Dropped::new(&[named("dump.txt", dump), named("final.hlo", last)]).clean(0);
    let line =
        |(kernel, parts): (&str, BTreeSet<_>)| format!("{kernel} < {}", Vec::from_iter(parts).join(" "));
    final_holds(&compilation).into_iter().map(line).collect()
}

#[test]
fn a_combined_collective_comes_from_its_parts_and_what_is_around_it_from_nothing() {
    let parameters = "p = f32[2] parameter(0) q = f32[2] parameter(1)";
    let before = format!(
        "ENTRY e {{ {parameters}
           gather.1 = f32[4] all-gather(p)  gather.2 = f32[4] all-gather(q)
           gather.3 = f32[8] all-gather(gather.1)  gather.4 = f32[8] all-gather(gather.2)
           sum.1 = f32[2] all-reduce(p)  sum.2 = f32[2] all-reduce(q)  sum.3 = f32[2] all-reduce(q)
           r = (f32[8], f32[8], f32[2], f32[2], f32[2]) tuple(gather.3, gather.4, sum.1, sum.2, sum.3) }}"
    );
    let last = format!(
        "wrapped {{ x = f32[4] parameter(0) sums = f32[4] all-reduce(x) }}
         ENTRY e {{ {parameters}
           inner = (f32[4], f32[4]) all-gather(q, p)
           a = f32[4] get-tuple-element(inner), index=1  b = f32[4] get-tuple-element(inner), index=0
           outer = (f32[8], f32[8]) all-gather(a, b)
           c = f32[8] get-tuple-element(outer), index=0  d = f32[8] get-tuple-element(outer), index=1
           both = f32[4] concatenate(p, q)
           start = ((f32[4]), f32[4]) async-start(both), calls=wrapped  done = f32[4] async-done(start)
           low = f32[2] slice(done), slice={{[0:2]}}  high = f32[2] slice(done), slice={{[2:4]}}
           old = f32[2] all-reduce-start(q)  wait = f32[2] all-reduce-done(old)
           r = (f32[8], f32[8], f32[2], f32[2], f32[2]) tuple(c, d, low, wait, high) }}"
    );
    assert_eq!(
        traced(&before, &last),
        [
            "both < ",
            "high < ",
            "inner < gather.1 gather.2",
            "low < ",
            "old < sum.2",
            "outer < gather.3 gather.4",
            "sums < sum.1 sum.3"
        ]
    );
}

#[test]
fn an_asynchronous_op_leads_to_the_kernel_that_its_wrapper_holds() {
    let module = |kind: &str, calls: &str| {
        format!(
            "ENTRY e {{ p = f32[4] parameter(0)
               start = ((f32[4]), f32[2]) {kind}-start(p){calls}  done = f32[2] {kind}-done(start) }}"
        )
    };
    let wrapped = "wrapped { x = f32[4] parameter(0) inner = f32[2] dynamic-slice(x) } ";
    let last = [wrapped, &module("async", ", calls=wrapped")].concat();
    assert_eq!(traced(&module("dynamic-slice", ""), &last), ["inner < start"]);
}

/// Each whole folder of XLA's that has a dump, with what an independent tool has worked out about it.
fn whole_folders() -> impl Iterator<Item = (String, Compilation, Value)> {
    let open = |truth: &Path| {
        let archive = named("a.tar.zst", std::fs::read(truth.with_extension("tar.zst")).unwrap());
        let name = truth.file_stem().unwrap().to_string_lossy().into_owned();
        (name, Dropped::new(&[archive]).clean(0), json(truth))
    };
    let mut truths = entries(&shared().join("compilations"));
    truths
        .retain(|path| path.extension().is_some_and(|it| it == "json") && json(path)["lineage"].is_object());
    assert!(truths.len() >= 35);
    truths.into_iter().map(move |truth| open(&truth))
}

#[test]
#[ignore = "needs the corpus"]
fn kernels_are_counted_and_traced_as_an_independent_tool_does() {
    let (mut differences, mut all) = (Vec::new(), 0);
    for (name, compilation, truth) in whole_folders() {
        let (first, last) = (compilation.first(), compilation.last());
        let counts = [first.kernel_nodes(0).count(), first.kernels().len(), last.kernels().len()];
        let expected =
            ["before_priority_fusion", "after_priority_fusion", "final"].map(|it| &truth["kernels"][it]);
        // The tool takes two calls of `AllocateBuffer` for kernels, although nothing is launched for them.
        let idle = if name == "llama3-8b-offloading-1x8" { 2 } else { 0 };
        assert_eq!(
            serde_json::json!(counts.map(|count| count + idle)),
            serde_json::json!(expected),
            "{name}"
        );
        let expected = truth["lineage"]["final_holds"].as_object().unwrap();
        for (kernel, found) in final_holds(&compilation) {
            let parts = BTreeSet::from_iter(
                expected[kernel].as_array().unwrap().iter().map(|it| it.as_str().unwrap()),
            );
            let node = last.timeline().find(kernel).unwrap();
            if parts.is_empty() && last.program().family(node) == Family::Collective {
                // The tool doesn't follow these, and the next test does.
                continue;
            }
            let is_new = compilation.follow_all(node, last.id(), first.id()).is_empty();
            if found != parts || is_new != parts.is_empty() {
                differences.push(format!("{name} {kernel}: {found:?}"));
            }
            all += 1;
        }
    }
    differences.sort();
    assert!(all > 8000);
    let expected = [
        // The tool gives both halves of a split kernel all its parts. Each half has the members of only one.
        r#"convnet-batchnorm-remat input_reduce_fusion.3.remat: {"fusion.12"}"#,
        r#"convnet-batchnorm-remat input_reduce_fusion.3: {"fusion.14"}"#,
        // The tool names the ops inside these, which the dump doesn't print. The final module's `calls` give these pairs.
        r#"llama3-8b-offloading-1x8 wrapped_dynamic-slice.1: {"dynamic-slice-start.2"}"#,
        r#"llama3-8b-offloading-1x8 wrapped_dynamic-slice: {"dynamic-slice-start.1.0"}"#,
        r#"llama3-8b-offloading-1x8 wrapped_dynamic-update-slice.1: {"dynamic-update-slice-start.1.0"}"#,
        r#"llama3-8b-offloading-1x8 wrapped_dynamic-update-slice: {"dynamic-update-slice-start.2"}"#,
    ];
    assert_eq!(differences, expected);
}

/// XLA gives a combined op the channel of one part, and an op name such as `prefix/(a:b)` that lists theirs
/// unless they are equal. Lineage looks at neither.
#[test]
#[ignore = "needs the corpus"]
fn combined_collectives_have_the_parts_that_their_names_channels_and_sizes_show() {
    let mut counts = Vec::new();
    for (name, compilation, truth) in whole_folders() {
        let (first, last) = (compilation.first(), compilation.last());
        let (old, new, mut traced) = (first.program(), last.program(), Vec::new());
        for kernel in last.kernel_nodes(0).filter(|&it| new.family(it) == Family::Collective) {
            if truth["lineage"]["final_holds"][new.name_of(kernel)] != serde_json::json!([]) {
                continue;
            }
            let parts = compilation.follow_all(kernel, last.id(), first.id());
            let merged = new.op_name(kernel);
            let (prefix, list) =
                merged.strip_suffix(')').and_then(|it| it.rsplit_once('(')).unwrap_or((merged, ""));
            let listed = BTreeSet::from_iter(list.split(':').map(|ending| format!("{prefix}{ending}")));
            let found = BTreeSet::from_iter(parts.iter().map(|&part| old.op_name(part).to_owned()));
            assert_eq!(found, listed, "{name} {}", new.name_of(kernel));
            assert_eq!(
                parts.iter().map(|&part| old.shape(part).bytes).sum::<Option<u64>>(),
                new.shape(kernel).bytes
            );
            assert!(
                parts
                    .iter()
                    .any(|&it| old.attribute(it, "channel_id") == new.attribute(kernel, "channel_id"))
            );
            for &part in &parts {
                assert_eq!(compilation.follow_all(part, first.id(), last.id()), [kernel]);
                traced.push(old.name_of(part));
            }
        }
        traced.sort();
        assert_eq!(serde_json::json!(traced), truth["lineage"]["lost"], "{name}");
        counts.push(traced.len());
    }
    assert!(counts.contains(&1450) && counts.contains(&50));
}

#[test]
#[ignore = "needs the corpus"]
fn the_kernels_of_a_real_folder_hold_each_fusion_once_and_no_other_work() {
    let dropped = Dropped::new(&folder(&shared().join("corpus/whole-dump-dir")));
    let mut merged = 0;
    for compilation in (0..3).map(|module| dropped.clean(module)) {
        let (ours, last) = (compilation.first().timeline(), compilation.last().timeline());
        let work = |ops: Vec<&str>| {
            BTreeSet::from_iter(
                ops.into_iter().filter(|it| !["bitcast", "copy"].contains(it)).map(str::to_owned),
            )
        };
        let mut held = Vec::new();
        for (name, holds) in final_holds(&compilation) {
            // Merging shares members and adds none.
            let parts =
                holds.iter().flat_map(|part| ours.ops(ours.find(part).unwrap(), ours.end()).into_keys());
            assert_eq!(
                work(parts.collect()),
                work(last.ops(last.find(name).unwrap(), 0).into_keys().collect()),
                "{name}"
            );
            merged += usize::from(holds.len() > 1);
            held.extend(holds);
        }
        let mut expected =
            Vec::from_iter(compilation.first().kernel_nodes(ours.end()).map(|it| ours.name(it, ours.end())));
        expected.sort_unstable();
        held.sort_unstable();
        assert_eq!(held, expected);
    }
    assert!(merged > 0);
}
