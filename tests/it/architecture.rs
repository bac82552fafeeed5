//! The order of modules that `docs/architecture.md` states is the one that the code has.

use std::fs;

use crate::support::in_repository;

#[test]
fn a_module_uses_only_those_above_it() {
    let document = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let table = document.split("## Modules").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = table.lines().filter_map(|row| row.strip_prefix("| `")?.split(" |").next());
    let names = cells.flat_map(|cell| cell.split(", ")).map(|name| name.trim_matches(['`', '/']));
    let order: Vec<_> = names.map(|name| name.trim_end_matches(".rs")).collect();
    let (source, mut uses) = (in_repository("src"), 0);
    for entry in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if !entry.file_type().is_file() || path.ends_with("lib.rs") {
            continue;
        }
        let own = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let place =
            order.iter().position(|&name| name == own).unwrap_or_else(|| panic!("{own} is not listed"));
        for after in
            fs::read_to_string(entry.path()).unwrap().split("crate::").skip(1).filter(|_| own != "bin")
        {
            let used = after.split(|it: char| !it.is_ascii_lowercase()).next().unwrap();
            assert!(!order[place + 1..].contains(&used), "{} uses {used}", path.display());
            uses += 1;
        }
    }
    assert!(uses > 500, "only {uses} uses were found");
}
