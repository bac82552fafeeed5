//! Thunk sequences and their metadata.

use std::collections::BTreeSet;

use fusionscope::formats::{hlo, thunks};
use fusionscope::program::{Program, Thunks};
use serde_json::json;

use super::compiled::{Compiled, LOOPS};

fn read(mut bytes: &[u8]) -> Thunks {
    thunks::read(&mut bytes).unwrap()
}

/// An instruction, its function, its blocks and its threads.
type Row = (String, String, [u32; 3], [u32; 3]);

fn rows(thunks: &Thunks, program: &Program) -> BTreeSet<Row> {
    let joined = thunks.join(program).into_iter().map(|it| (program.name_of(it.node), it.launch));
    joined
        .map(|(name, it)| (name.into(), thunks.strings[it.function].into(), it.blocks, it.threads))
        .collect()
}

/// The same launches as a version without instruction names would list them.
fn nameless(thunks: &Thunks) -> Thunks {
    let mut thunks = thunks.clone();
    for launch in &mut thunks.launches {
        launch.instruction = Default::default();
    }
    thunks
}

#[test]
fn launches_are_read_in_each_versions_form() {
    for (line, thunk, instruction) in [
        (
            "kKernel \t, kernel = add_1, launch dimensions = blocks: {8, 2, 1}, threads/block: {32, 1, 1}",
            None,
            "",
        ),
        (
            "007: kCustomKernel [source | sink] add_1 grid: [8, 2, 1] threads: [32, 1, 1]  shared_memory: 0",
            Some(7),
            "",
        ),
        (
            "007: kCustomKernel [source | sink] kernel=add_1, profile_annotation=add.2, launch dimensions=blocks: \
             {8, 2, 1}, threads/block: {32, 1, 1}, cluster_dim=nullopt",
            Some(7),
            "add.2",
        ),
    ] {
        assert!(thunks::starts(line.as_bytes()));
        let thunks = read(format!("kCopy\t\r\nkWhile\t\r\ncondition:\r\n    {line}\r\n\r\n").as_bytes());
        let [launch] = thunks.launches[..] else { panic!("{thunks:?}") };
        assert_eq!(
            [&thunks.strings[launch.function], &thunks.strings[launch.instruction]],
            ["add_1", instruction]
        );
        assert_eq!((launch.thunk, launch.blocks, launch.threads), (thunk, [8, 2, 1], [32, 1, 1]));
    }
}

#[test]
fn metadata_names_the_launches_in_any_order_of_files() {
    let compiled = Compiled::sample(LOOPS);
    let program = compiled.final_module();
    let [plain, grouped, text, binary] =
        ["thunk_sequence.txt", "after_thunk_passes.txt", "thunk_metadata.txt", "thunk_metadata.pb"]
            .map(|ending| read(compiled.file(ending)));
    let thunks = Thunks::combine(&[plain.clone(), text.clone()]);
    let expected = rows(&thunks, &program);
    assert_eq!(expected.len(), compiled.text("thunk_sequence.txt").matches("kCustomKernel").count());
    assert!(expected.contains(&("loop_add_fusion.1".into(), "loop_add_fusion_1".into(), [1; 3], [1; 3])));
    assert!(thunks.join(&program).iter().all(|it| !it.is_inferred));
    for parts in [vec![text, grouped.clone(), plain], vec![grouped, binary]] {
        let thunks = Thunks::combine(&parts);
        assert!(thunks.launches.iter().all(|launch| !launch.instruction.is_empty()));
        assert_eq!(rows(&thunks, &program), expected);
    }
}

#[test]
fn without_names_a_function_is_shared_only_when_the_count_proves_it() {
    let program = hlo::parse(
        "m { p = f32[4] parameter(0)
             a.1 = f32[4] fusion(p), calls={ x = f32[4] parameter(0) y = f32[4] abs(x) }
             a.2 = f32[4] fusion(p), calls={ u = f32[4] parameter(0) v = f32[4] abs(u) }
             a.3 = f32[4] fusion(p), calls={ u = f32[4] parameter(0) v = f32[4] abs(u) }
             b-1 = f32[4] fusion(p), calls={ x = f32[4] parameter(0) y = f32[4] sine(x) } }",
    )
    .unwrap();
    let check = |functions: &[&str], expected: &[&str]| {
        let line = |name| {
            format!(
                "kKernel\t, kernel = {name}, launch dimensions = blocks: {{1, 1, 1}}, threads/block: {{4, 1, 1}}\n"
            )
        };
        let thunks = read(functions.iter().map(line).collect::<String>().as_bytes());
        assert!(thunks.join(&program).iter().all(|it| it.is_inferred));
        assert_eq!(
            Vec::from_iter(rows(&thunks, &program).iter().map(|it| format!("{} {}", it.0, it.1))),
            expected
        );
    };
    check(&["a_1", "a_1", "b_1", "a_1"], &["a.1 a_1", "a.2 a_1", "a.3 a_1", "b-1 b_1"]);
    check(&["a_1", "a_2", "a_1"], &["a.1 a_1", "a.2 a_2"]);
    check(&["topk"], &[]);
}

#[test]
fn faults_are_diagnosed() {
    let check = |text: &str, expected: &str| {
        let error = thunks::read(&mut text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    };
    check("kCopy\t\nkKernel\t, kernel = a, launch dim", "cut off at line 2");
    check(
        "kCopy\t\nkKernel\t a grid: [1, 1] threads: [1, 1, 1]\n",
        "line 2, column 1: expected a function's name",
    );
    check("thunk_metadata {\n thunk_info {\n", "cut off at line 3");
}

#[test]
#[ignore = "needs the corpus"]
fn every_compilation_has_the_launches_of_its_truth() {
    let (mut stated, mut inferred) = (0, 0);
    for (compiled, truth) in Compiled::cases() {
        let files = compiled.files.iter().filter(|file| thunks::starts(&file.1));
        let parts: Vec<_> = files.map(|file| read(&file.1)).collect();
        let expected = truth["thunks"]["launches"].as_array().cloned().unwrap_or_default();
        let reversed = Vec::from_iter(parts.iter().rev().cloned());
        for thunks in [Thunks::combine(&parts), Thunks::combine(&reversed)] {
            let launches = thunks.launches.iter().map(|it| {
                let op = (!it.instruction.is_empty()).then(|| &thunks.strings[it.instruction]);
                json!({"kernel": &thunks.strings[it.function], "hlo_op": op, "blocks": it.blocks, "threads": it.threads})
            });
            assert_eq!(launches.collect::<Vec<_>>(), expected, "{}", compiled.name);
        }
        if expected.is_empty() {
            continue;
        }
        let (thunks, program) = (Thunks::combine(&parts), compiled.final_module());
        let found = rows(&thunks, &program);
        if expected[0]["hlo_op"].is_null() {
            let mut functions = Vec::from_iter(found.iter().map(|row| row.1.as_str()));
            let mut listed = Vec::from_iter(expected.iter().map(|it| it["kernel"].as_str().unwrap()));
            functions.sort();
            listed.sort();
            assert_eq!(functions, listed, "{}", compiled.name);
            continue;
        }
        // Where XLA names the instructions, it shows whether matching without the names is ever wrong.
        let matched = rows(&nameless(&thunks), &program);
        assert_eq!(found.len(), expected.len(), "{}", compiled.name);
        assert_eq!(matched.difference(&found).next(), None, "{}", compiled.name);
        (stated, inferred) = (stated + found.len(), inferred + matched.len());
    }
    assert!(inferred * 10 >= stated * 8, "only {inferred} of {stated} were matched without names");
}
