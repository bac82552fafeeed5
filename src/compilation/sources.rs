//! The lines of the user's source files that stack frames name.

use foldhash::HashMap;

use crate::program::{Program, SourceText};

/// Longer lines are generated, and are cut.
const LONGEST_LINE: usize = 400;

/// Which of the dropped files stand for which of the files that frames name.
pub struct Sources<'a> {
    /// For a dropped file's path, each frame's path and line.
    wanted: HashMap<&'a str, Vec<(String, u32)>>,
}

impl<'a> Sources<'a> {
    /// Pairs paths by their longest common ending. A file that fits no better than another is left out.
    pub fn choose(programs: &[&Program], dropped: impl Iterator<Item = &'a str>) -> Self {
        let mut lines: HashMap<&str, Vec<u32>> = HashMap::default();
        for program in programs {
            for frame in &program.frames {
                lines.entry(&program.strings[frame.file]).or_default().push(frame.line);
            }
        }
        let (named, dropped) = (by_ending(lines.keys().copied()), by_ending(dropped));
        let mut wanted: HashMap<_, Vec<_>> = HashMap::default();
        for (&file, lines) in &lines {
            let longest = endings(file).filter_map(|ending| Some((dropped.get(&ending)?, ending))).last();
            // Two frames' files can end alike, as `a/layers.py` and `b/layers.py` do.
            if let Some((&Some(path), ending)) = longest
                && named.get(&ending) == Some(&Some(file))
            {
                wanted.entry(path).or_default().extend(lines.iter().map(|&line| (file.to_owned(), line)));
            }
        }
        Self { wanted }
    }

    pub fn wants(&self, path: &str) -> bool {
        self.wanted.contains_key(path)
    }

    /// The wanted lines of a dropped file, each with its frame's path and its number.
    pub(super) fn lines(&self, path: &str, text: &str) -> Vec<(String, u32, SourceText)> {
        let lines = Vec::from_iter(text.lines());
        let line = |(file, number): &(String, u32)| {
            let line = lines.get((*number as usize).checked_sub(1)?)?.trim();
            Some((file.clone(), *number, SourceText(line.chars().take(LONGEST_LINE).collect())))
        };
        self.wanted.get(path).into_iter().flatten().filter_map(line).collect()
    }
}

/// A path's last part, its last two, and so on.
fn endings(path: &str) -> impl Iterator<Item = Vec<&str>> {
    let parts: Vec<_> = path.rsplit(['/', '\\']).take(crate::limits::NESTING).collect();
    (1..=parts.len()).map(move |length| parts[..length].to_vec())
}

/// For each ending, the path that has it, or `None` if several do.
fn by_ending<'a>(paths: impl Iterator<Item = &'a str>) -> HashMap<Vec<&'a str>, Option<&'a str>> {
    let mut table = HashMap::default();
    for path in paths {
        for ending in endings(path) {
            table.entry(ending).and_modify(|only| *only = None).or_insert(Some(path));
        }
    }
    table
}
