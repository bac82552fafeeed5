//! Fusions worked out from the modules before and after a pass.

use std::collections::BTreeMap;
use std::path::Path;

use fusionscope::analysis::describe::module_sections;
use fusionscope::replay::Timeline;
use fusionscope::replay::match_pass;

use super::{one, own, samples};
use crate::support::{entries, file_of, shared, timeline};

/// Each node at the end, by computation and name, with its members by opcode and its operands.
fn end_state(timeline: &Timeline) -> BTreeMap<(&str, &str), String> {
    let (program, end) = (&timeline.program, timeline.end());
    let mut state = BTreeMap::new();
    for computation in
        program.live_computations().iter_enumerated().filter_map(|(id, &live)| live.then_some(id))
    {
        for node in timeline.nodes(computation, end) {
            let mut operands: Vec<_> =
                timeline.operands(node, end).map(|it| timeline.name(it, end)).collect();
            operands.sort_unstable();
            let key = (program.computation_name(computation), timeline.name(node, end));
            state.insert(key, format!("{:?} of {operands:?}", timeline.ops(node, end)));
        }
    }
    state
}

fn check(before: Timeline, after: &Timeline) {
    let matched = match_pass(before.program, &after.program).unwrap();
    assert_eq!(matched.end(), 1);
    assert_eq!(matched.program.annotations.header, []);
    for node in matched.program.instructions.keys() {
        assert!(matched.exists(matched.holder(node, 1), 1), "{} is nowhere", matched.name(node, 0));
    }
    let (found, expected) = (end_state(&matched), end_state(after));
    for (key, node) in &expected {
        assert_eq!(found.get(key), Some(node), "{key:?} in {}", after.program.name);
    }
    // The reducers of fused instructions are reached from the earlier module only.
    let is_shared = |key: &&(&str, &str)| expected.keys().any(|other| other.0 == key.0);
    assert_eq!(found.keys().filter(is_shared).count(), expected.len());
}

fn check_case(case: &Path) {
    check(timeline(&file_of(case, "before")), &timeline(&file_of(case, "after")));
}

#[test]
fn the_example_is_reproduced() {
    check(own("cpu/before.hlo"), &own("cpu/after.hlo"));
}

#[test]
fn an_instruction_that_was_copied_twice_joins_twice() {
    let before = "ENTRY main {
        x = f32[4] parameter(0)
        shared = f32[4] tanh(x)
        left = f32[4] sine(shared)
        right = f32[4] cosine(shared)
        sum = f32[4] add(left, right)
    }";
    let after = "body {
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
    check(one(before), &one(after));
    check(one(before), &one(after.replace("shared.2 = f32[4] tanh(p)", "").replace("shared.2", "shared.1")));
}

#[test]
#[ignore = "needs the corpus"]
fn the_cpu_pass_is_reproduced() {
    let cases = entries(&samples("cpu/passes"));
    assert_eq!(cases.len(), 3);
    cases.iter().for_each(|case| check_case(case));
}

#[test]
#[ignore = "needs the corpus"]
fn fusions_that_cannot_be_traced_are_owned_up_to() {
    let remarks = |case: &str| {
        let [before, after] =
            ["before", "after"].map(|stem| timeline(&file_of(&shared().join("corpus").join(case), stem)));
        module_sections(&match_pass(before.program, &after.program).unwrap())
    };
    assert_eq!(remarks("transformer-12"), []);
    assert!(format!("{:?}", remarks("triton-multi-output")).contains("1, such as fusion.5"));
}
