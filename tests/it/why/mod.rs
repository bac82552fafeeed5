//! Verdicts, the queue, stories, findings, scopes and search, and the two commands that print them.

mod blockers;
mod captions;
mod commands;
mod corpus;
mod findings;
mod search;
mod traffic;
mod verdicts;

use std::path::PathBuf;

use fusionscope::compilation::Compilation;
use fusionscope::report::Section;

use crate::support::drops::{Dropped, folder, matches_xla};
use crate::support::scripted::{dump, first_node as node, read};
use crate::support::{in_repository, lines_of};

/// One of the small inputs for XLA's rules.
fn xla(name: &str) -> PathBuf {
    in_repository("tests/it/data/xla").join(name)
}

/// A folder of those, which has to open without a complaint, and to match XLA's module after the pass if it has that.
fn xla_case(name: &str) -> Compilation {
    let files = folder(&xla(name));
    let compilation = Dropped::new(&files).clean(0);
    assert_eq!(matches_xla(&compilation) == Some(true), files.len() > 1, "{name}");
    compilation
}

/// The paragraphs, list items and table rows of the section with this title, a string each.
fn lines(sections: &[Section], title: &str) -> Vec<String> {
    let section =
        sections.iter().find(|it| it.title == title).unwrap_or_else(|| panic!("no section {title}"));
    lines_of(section)
}
