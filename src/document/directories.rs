//! Takes the names of the user's directories out of a document that is to be shared.

use foldhash::HashMap;

use super::Document;
use crate::input::names;
use crate::program::{Program, Strings};

impl Document {
    /// Leaves only the last part of each path. Source files of one name are told apart by a number.
    pub fn forget_directories(&mut self) {
        let (folder, name) = names::split(&self.file);
        self.missing_half = self.missing_half.take().map(|message| message.replace(folder, ""));
        self.file = name.to_owned();
        let short_paths = shorten_paths(&mut self.timeline.program);
        self.companions.shorten_paths(&short_paths);
    }
}

/// Rebuilds the table of strings, in which each must keep its place. Gives each frame's old path with its new one.
fn shorten_paths(program: &mut Program) -> HashMap<String, String> {
    let old = std::mem::take(&mut program.strings);
    let file_name = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let paths = program.frames.iter().map(|frame| &old[frame.file]);
    let short: HashMap<_, _> = paths.map(|path| (path, file_name(path))).collect();
    let mut numbers = HashMap::default();
    for (_, text) in old.iter() {
        let new = match short.get(text) {
            Some(name) => name.clone(),
            // An attribute can quote a path, as the locations in a kernel's code do.
            None if text.contains('"') => without_directories(text, &short),
            None => text.to_owned(),
        };
        let new = if new == text { new } else { unused(new, [&old, &program.strings], &mut numbers) };
        program.strings.intern(&new);
    }
    let renamed = program.frames.iter().map(|frame| (&old[frame.file], &program.strings[frame.file]));
    renamed.map(|(old, new)| (old.to_owned(), new.to_owned())).collect()
}

fn without_directories(text: &str, short: &HashMap<&str, String>) -> String {
    let shortened = |quoted: &str| {
        // The closing quote may be escaped.
        let path = quoted.trim_end_matches('\\');
        short.get(path).map_or_else(|| quoted.to_owned(), |name| format!("{name}{}", &quoted[path.len()..]))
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
