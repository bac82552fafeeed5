//! Files as people really have them: packed, renamed, damaged or mistaken.

mod cut_archives;
mod damaged;
mod folders;
mod fragments;
mod limits;
mod missing;
mod output;
mod partial;
mod pasted;
mod paths;
mod terminal;
mod variants;

use crate::support::drops::{Dropped, Named, run};

/// Asserts that the library and the program both refuse the files, with these words.
#[track_caller]
fn assert_refused(files: &[Named], words: &[&str]) {
    let message = Dropped::new(files).open(0).map(drop).unwrap_err();
    let run = run(&["summary"], files);
    assert_eq!((run.status, run.output.as_str()), (Some(2), ""), "{run:?}");
    for word in words {
        assert!(message.contains(word) && run.errors.contains(word), "no `{word}` in {message} or {run:?}");
    }
}
