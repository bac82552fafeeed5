//! The kernels of the final module, and the fusions that they come from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fusionscope::analysis::search::kernels_named;
use fusionscope::compilation::Compilation;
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
    assert!(explained("wrapped_abs_1").starts_with("wrapped-abs.1\n  It comes from b (inferred).\n\nb\n"));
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
    let (mut right, mut all) = (0, 0);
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
        let (found, mut wrong) = (final_holds(&compilation), Vec::new());
        let expected = truth["lineage"]["final_holds"].as_object().unwrap();
        for (kernel, parts) in expected {
            let parts = BTreeSet::from_iter(parts.as_array().unwrap().iter().map(|it| it.as_str().unwrap()));
            if found.get(kernel.as_str()) != Some(&parts) {
                wrong.push(format!("{kernel}: {:?} for {parts:?}", found.get(kernel.as_str())));
            }
        }
        assert!(wrong.len() * 100 <= expected.len() * 4, "{name}: {wrong:#?}");
        (right, all) = (right + expected.len() - wrong.len(), all + expected.len());
    }
    println!("{right} of {all} final kernels have the right parts");
    assert!(right * 100 >= all * 99, "{right} of {all}");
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
