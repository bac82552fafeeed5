//! Small inputs for each fuzz target, in a folder of its name. They also seed the fuzzer.
//!
//! One whose name starts with `seed` must open. Each of the others once broke an invariant, or made something panic.

use crate::support;
use crate::support::exercise::TARGETS;

#[test]
fn seeds_open_and_no_kept_input_panics() {
    for (name, target) in TARGETS {
        let mut seeds = 0;
        for path in support::entries(&support::in_repository("tests/fuzzed").join(name)) {
            eprintln!("{}", path.display());
            let opened = target(&std::fs::read(&path).unwrap());
            if path.file_name().unwrap().to_string_lossy().starts_with("seed") {
                assert!(opened > 0, "{} doesn't open", path.display());
                seeds += 1;
            }
        }
        assert!(seeds > 0, "{name} has no seed");
    }
}
