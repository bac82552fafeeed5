//! Every shared sample, as a user would open it.

use std::process::Command;

use super::{compilations, samples};
use crate::support::entries;
use crate::support::exercise::check_valid;

#[test]
#[ignore = "needs the corpus"]
fn every_sample_opens_through_summary() {
    let mut paths: Vec<_> =
        ["cpu", "mlir", "norm", "ttnn"].iter().flat_map(|folder| entries(&samples(folder))).collect();
    paths.extend(entries(&samples("cpu/passes")).iter().flat_map(|case| entries(case)));
    let is_reference = |name: &str| {
        ["expected.json", "flatc.json", "case.json", ".thunk.", "executable"]
            .iter()
            .any(|part| name.contains(part))
    };
    paths.retain(|path| path.is_file() && !is_reference(&path.to_string_lossy()));
    assert!(paths.len() > 60, "{}", paths.len());
    for path in paths {
        let modules = compilations(std::fs::read(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        modules.iter().for_each(check_valid);
        let output = Command::new(env!("CARGO_BIN_EXE_fusionscope"))
            .args(["summary", "--json"])
            .arg(&path)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}: {}", path.display(), String::from_utf8_lossy(&output.stderr));
        let printed = String::from_utf8(output.stdout).unwrap();
        let counts = printed
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["instructions"].clone());
        let expected: Vec<_> =
            modules.iter().map(|module| module.first().program().instructions.len()).collect();
        assert_eq!(Vec::from_iter(counts), expected, "{}", path.display());
    }
}
