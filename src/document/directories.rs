//! Takes the names of the user's directories out of a document that is to be shared.

use foldhash::{HashMap, HashSet};

use super::Document;
use crate::input::names;
use crate::program::{Strings, file_name};
use crate::replay::Timeline;

impl Document {
    /// Leaves only the last part of each path. Source files of one name are told apart by a number.
    pub fn forget_directories(&mut self) {
        let (folder, name) = names::split(&self.file);
        self.missing_half = self.missing_half.take().map(|message| message.replace(folder, ""));
        self.file = name.to_owned();
        let Timeline { program, log, .. } = &mut self.timeline;
        let old = std::mem::take(&mut program.strings);
        let files = program.frames.iter().map(|frame| &frame.file).chain(&program.annotations.paths);
        let paths: HashSet<_> = files.map(|&file| &old[file]).collect();
        program.strings = shortened(&old, &paths);
        // A reason can quote a whole instruction, with its source file.
        log.strings = shortened(&log.strings, &paths);
        let renamed = program
            .frames
            .iter()
            .map(|frame| (old[frame.file].to_owned(), program.strings[frame.file].to_owned()));
        self.companions.shorten_paths(&renamed.collect());
    }
}

/// The table without directories. Each string must keep its place in it.
fn shortened(old: &Strings, paths: &HashSet<&str>) -> Strings {
    let (mut strings, mut numbers) = (Strings::default(), HashMap::default());
    for (_, text) in old.iter() {
        let new = match text {
            _ if paths.contains(text) => file_name(text).to_owned(),
            // An attribute can quote a path, as the locations in a kernel's code do.
            _ if text.contains('"') => without_directories(text, paths),
            _ => text.to_owned(),
        };
        let new = if new == text { new } else { unused(new, [old, &strings], &mut numbers) };
        strings.intern(&new);
    }
    strings
}

fn without_directories(text: &str, paths: &HashSet<&str>) -> String {
    let shortened = |quoted: &str| {
        // The closing quote may be escaped.
        let (path, rest) = quoted.split_at(quoted.trim_end_matches('\\').len());
        let is_path = paths.contains(path) || path.starts_with('/') || path.ends_with(".py");
        [if is_path { file_name(path) } else { path }, rest].concat()
    };
    text.split('"').map(shortened).collect::<Vec<_>>().join("\"")
}

/// The text, with a number if either table has it already.
fn unused(text: String, tables: [&Strings; 2], numbers: &mut HashMap<String, usize>) -> String {
    let mut candidate = text.clone();
    let number = numbers.entry(text.clone()).or_insert(1);
    while tables.iter().any(|table| table.find(&candidate).is_some()) {
        *number += 1;
        candidate = format!("{text} ({number})");
    }
    candidate
}
