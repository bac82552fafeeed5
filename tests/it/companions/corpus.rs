//! Companions of real dumps from every JAX version in the corpus.

use std::collections::BTreeMap;
use std::path::Path;

use fusionscope::program::Program;

use super::differences;
use crate::support::drops::{Dropped, Named, folder, named, run_on, unzipped};
use crate::support::{cases, file_of, shared, timeline};

fn file(case: &Path, stem: &str) -> Named {
    named(stem, unzipped(&file_of(case, stem)))
}

/// How often each opcode comes with each op name and stack.
fn origins(program: &Program) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for (node, instruction) in program.instructions.iter_enumerated() {
        let op_name = &program.strings[instruction.origin.op_name];
        let stack = program.stack(instruction.origin.frame);
        let stack: Vec<_> =
            stack.map(|it| (&program.strings[it.file], &program.strings[it.function], it.line)).collect();
        let is_async = ["-start", "-done"].iter().any(|ending| program.opcode(node).ends_with(ending));
        let is_wrapped = program.computation_name(instruction.computation).contains("async");
        if (!op_name.is_empty() || !stack.is_empty()) && !is_async && !is_wrapped {
            *counts.entry(format!("{} {op_name} {stack:?}", program.opcode(node))).or_default() += 1;
        }
    }
    counts
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_has_xlas_origins_and_matches_its_output() {
    for case in cases() {
        let compilation = Dropped::new(&folder(&case)).clean(0);
        assert_eq!(differences(&compilation), [""; 0], "{}", case.display());
        let before = timeline(&file_of(&case, "before")).program;
        assert!(origins(compilation.first().program()) == origins(&before), "{}", case.display());
        let run = run_on(&["summary"], &case);
        assert!(run.status == Some(0) && run.output.contains("matches XLA's output"), "{run:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn no_case_matches_a_tampered_module() {
    let opcode = regex_lite::Regex::new(r" (add|multiply|negate|subtract)\(").unwrap();
    for case in cases().iter().filter(|case| !case.ends_with("identity")) {
        let after = String::from_utf8(file(case, "after").1).unwrap();
        // The first computations are live; XLA prints dead ones last.
        let tampered = opcode.replace(&after, " atan2(").into_owned();
        let mut compilation = Dropped::new(&[file(case, "dump")]).clean(0);
        assert!(
            Dropped::new(&[named("after.hlo", tampered)]).join_later(&mut compilation).is_ok(),
            "{}",
            case.display()
        );
        assert!(differences(&compilation).concat().contains("atan2"), "{}", case.display());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_dump_replays_without_its_module() {
    for case in cases() {
        let mut dump = file(&case, "dump");
        dump.1.truncate(dump.1.len() - 20);
        let (compilation, messages) =
            Dropped::new(&[file(&case, "before"), file(&case, "after"), dump]).open(0).unwrap();
        assert_eq!((compilation.has_graph(), messages.len()), (true, 1), "{}: {messages:?}", case.display());
        assert_eq!(differences(&compilation), [""; 0], "{}", case.display());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn another_compilation_under_the_same_name_is_not_joined() {
    let corpus = shared().join("corpus");
    let cases =
        ["", "-a100", "-silu", "-jax0.4.38", "-jax0.8.2"].map(|it| corpus.join(format!("transformer-2{it}")));
    for case in &cases {
        let mut compilation = Dropped::new(&[file(case, "dump")]).clean(0);
        for other in cases.iter().filter(|&other| other != case) {
            for stem in ["before", "after"] {
                let is_joined = Dropped::new(&[file(other, stem)]).join_later(&mut compilation).is_ok();
                assert!(!is_joined, "{stem} of {} joined {}", other.display(), case.display());
            }
        }
    }
}
