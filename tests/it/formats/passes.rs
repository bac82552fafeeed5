//! Fusions worked out from the modules before and after a pass that keeps no log.

use std::collections::BTreeSet;
use std::path::Path;

use fusionscope::compilation::Compilation;
use fusionscope::program::NodeId;
use fusionscope::replay::Timeline;
use fusionscope::report::explanation::Explanation;
use fusionscope::report::overview;

use super::{lines, node, own_bytes, samples};
use crate::support::drops::{Dropped, folder_of, named, run_in, unzipped};
use crate::support::{entries, file_of, shared};

fn pair(before: impl Into<Vec<u8>>, after: impl Into<Vec<u8>>) -> Compilation {
    let compilation = Dropped::new(&[named("before.hlo", before), named("after.hlo", after)]).clean(0);
    assert_eq!(compilation.stages().count(), 2);
    compilation
}

fn pair_of(case: &Path) -> Compilation {
    pair(unzipped(&file_of(case, "before")), unzipped(&file_of(case, "after")))
}

/// Holds the lineage against what XLA printed in each fusion's body, and against the edges of both modules.
fn check(pair: &Compilation) {
    let (before, after) = (pair.first(), pair.last());
    let (old, new) = (before.timeline(), after.timeline());
    let sources = |node| BTreeSet::from_iter(pair.follow_all(node, after.id(), before.id()));
    let ops = |timeline: &Timeline, node| {
        let (program, body) = (&timeline.program, timeline.body(node, 0));
        Vec::from_iter(
            body.instructions().map(|it| format!("{} {}", program.opcode(it), program.shape_text(it))),
        )
    };
    let mut used = BTreeSet::new();
    for node in after.launched().order.iter().flat_map(|&computation| new.nodes(computation, 0)) {
        let (name, own) = (new.name(node, 0), sources(node));
        let found = BTreeSet::from_iter(own.iter().flat_map(|&source| ops(old, source)));
        let printed = BTreeSet::from_iter(ops(new, node));
        assert_eq!(found, printed, "the members of {name} in {}", pair.name());

        // Whatever its sources read from outside is what one of its operands comes from, and each operand is needed.
        let read = BTreeSet::from_iter(own.iter().flat_map(|&source| old.operands(source, 0)));
        let supplied = Vec::from_iter(new.operands(node, 0).map(sources));
        assert!(
            supplied.iter().all(|it| !it.is_disjoint(&read)),
            "{name} has an operand that no source reads"
        );
        let is_supplied =
            |value: &NodeId| own.contains(value) || supplied.iter().any(|it| it.contains(value));
        assert!(read.iter().all(is_supplied), "{name} lacks an operand that a source reads");
        used.extend(own);
    }
    for node in before.kernel_nodes(0) {
        assert!(used.contains(&node), "{} is nowhere", old.name(node, 0));
    }
}

#[test]
fn the_example_is_traced() {
    check(&pair(own_bytes("cpu/before.hlo"), own_bytes("cpu/after.hlo")));
}

const BEFORE: &str = "HloModule m ENTRY main {
    x = f32[4] parameter(0)
    shared = f32[4] tanh(x)
    left = f32[4] sine(shared)
    right = f32[4] cosine(shared)
    sum = f32[4] add(left, right)
}";
const AFTER: &str = "HloModule m body {
    p = f32[4] parameter(0)
    shared.1 = f32[4] tanh(p)
    shared.2 = f32[4] tanh(p)
    left.1 = f32[4] sine(shared.1)
    right.1 = f32[4] cosine(shared.2)
    sum.1 = f32[4] add(left.1, right.1)
}
ENTRY main {
    x = f32[4] parameter(0)
    fused = f32[4] fusion(x), kind=kLoop, calls=body
}";

fn origin(compilation: &Compilation, name: &str) -> String {
    let node = node(compilation.last().timeline(), name);
    Explanation { compilation, cursor: compilation.end(), node, user: None }.origin().unwrap().to_string()
}

#[test]
fn an_instruction_that_was_copied_twice_is_one_source() {
    let once = AFTER.replace("shared.2 = f32[4] tanh(p)", "").replace("shared.2", "shared.1");
    for pair in [pair(BEFORE, AFTER), pair(BEFORE, once)] {
        check(&pair);
        assert_eq!(origin(&pair, "fused"), "The pass made it from shared, left, right and sum (inferred).");
    }
}

#[test]
fn explain_describes_an_instruction_as_the_pass_left_it_unless_it_is_gone() {
    let kept =
        |text: &str, operand: &str| format!("{} kept = f32[4] abs({operand}) }}", text.trim_end_matches('}'));
    let folder =
        folder_of(&[named("before.hlo", kept(BEFORE, "sum")), named("after.hlo", kept(AFTER, "fused"))]);
    let answer =
        |arguments| serde_json::from_str::<serde_json::Value>(&run_in(&folder, arguments).output).unwrap();
    assert_eq!(answer("explain --json . kept")["operands"][0], "fused");
    assert_eq!(answer("explain --json --step 0 . kept")["operands"][0], "sum");
    assert_eq!(answer("explain --json . left")["verdict"]["now_in"], "fused");
}

#[test]
fn a_fusion_that_cannot_be_traced_is_owned_up_to() {
    let after =
        AFTER.replace("ENTRY", "other { q = f32[4] parameter(0)  new = f32[4] abs(q) } ENTRY").replace(
            "fused = f32[4] fusion(x)",
            "odd = f32[4] fusion(x), calls=other  fused = f32[4] fusion(odd)",
        );
    let pair = pair(BEFORE, after);
    assert_eq!(origin(&pair, "odd"), "It matches nothing in the module before the pass (inferred).");
    let overview = lines(&overview::sections(&pair)).concat();
    assert!(overview.contains("1 of 2 kernels traced"), "{overview}");
}

#[test]
#[ignore = "needs the corpus"]
fn real_passes_are_traced() {
    let cases = entries(&samples("cpu/passes"));
    assert_eq!(cases.len(), 3);
    cases.iter().for_each(|case| check(&pair_of(case)));
    let overview = lines(&overview::sections(&pair_of(&shared().join("corpus/transformer-12")))).concat();
    assert!(overview.contains("1,332 of 1,332 kernels traced"), "{overview}");
}
