//! The source files of a program that has just run on this machine.

use std::collections::BTreeSet;
use std::path::Path;

use fusionscope::compilation::{Catalog, Compilation};
use fusionscope::input::File;

use super::disk;

/// Joins the files that the stacks name. Someone else's dump could name any file, so this is only for the user's own.
pub fn join_sources(compilation: &mut Compilation) {
    let mut paths = BTreeSet::new();
    for program in compilation.stages().map(|stage| stage.program()) {
        paths.extend(program.frames.iter().map(|frame| Path::new(&program.strings[frame.file])));
    }
    let found: Vec<_> =
        paths.into_iter().filter(|path| path.is_file()).flat_map(|path| disk::list(path).0).collect();
    let files: Vec<_> = found.iter().map(|file| file as &dyn File).collect();
    let catalog = Catalog::default().with_later(&Catalog::scan(&files, &|_| {}));
    // The user didn't ask for these files, so one that can't be read is worth no message.
    compilation.apply(catalog.join_latest(&files, compilation, &|_| {}, &mut Vec::new()));
}
