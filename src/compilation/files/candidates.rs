//! Picks the few files that are worth parsing as a dump's companions, by their names.

use std::ops::Range;

use foldhash::HashMap;

use super::scan::Listed;
use crate::input::names::{self, Point};
use crate::lists::Arrange;

/// How many files are tried as one module's companions.
pub const MOST_CANDIDATES: usize = 12;

/// HLO files, as indices into the listed files. Thousands of dumps can pick from one pool.
pub struct Pool<'a> {
    listed: &'a [Listed],
    /// The best of those that XLA named.
    tagged: Vec<usize>,
    /// The others, in the order of their names.
    renamed: Vec<usize>,
    /// The answers so far, by the part of `renamed` that they were picked from.
    picked: HashMap<Range<usize>, Vec<usize>>,
}

impl<'a> Pool<'a> {
    pub fn new(listed: &'a [Listed], files: impl Iterator<Item = usize>) -> Self {
        let (tagged, mut renamed): (Vec<_>, Vec<_>) =
            files.partition(|&index| names::tag(&listed[index].entry.name).is_some());
        renamed.arrange_by_key(|&index| &listed[index].entry.name);
        Self { listed, tagged: best(listed, &tagged), renamed, picked: HashMap::default() }
    }

    /// The candidates for the dump at a path, in the order in which to try them.
    pub fn pick(&mut self, dump: &str) -> Vec<usize> {
        let closest = self.closest(dump);
        let files = [&self.tagged, &self.renamed[closest.clone()]];
        self.picked.entry(closest).or_insert_with(|| best(self.listed, &files.concat())).clone()
    }

    /// If there are too many renamed files, those whose paths have the longest start in common with the dump's.
    fn closest(&self, dump: &str) -> Range<usize> {
        let files = &self.renamed;
        if files.len() <= MOST_CANDIDATES {
            return 0..files.len();
        }
        let name = |&index: &usize| self.listed[index].entry.name.as_bytes();
        let place = files.partition_point(|file| name(file) < dump.as_bytes());
        let neighbours = files[place.saturating_sub(1)..].iter().take(2);
        let shared = neighbours.map(|&file| likeness(&self.listed[file].entry.name, dump)).max();
        let start = &dump.as_bytes()[..shared.unwrap_or(0)];
        let first = files.partition_point(|file| name(file) < start);
        first..first + files[first..].partition_point(|file| name(file).starts_with(start))
    }
}

/// How many bytes two names have in common at their start.
pub fn likeness(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

/// The most useful files, in the order in which to try them.
pub fn best(listed: &[Listed], files: &[usize]) -> Vec<usize> {
    let mut ranked = ranked(listed, files);
    let has_before = ranked.first().is_some_and(|&(point, _)| point == Point::BeforeFusion);
    ranked.retain(|&(point, _)| point != Point::Elsewhere && !(has_before && point == Point::NearFusion));
    ranked.into_iter().map(|(_, index)| index).take(MOST_CANDIDATES).collect()
}

/// The files with their points, sorted by those.
pub fn ranked(listed: &[Listed], files: &[usize]) -> Vec<(Point, usize)> {
    let name = |index: usize| listed[index].entry.name.as_str();
    let mut ranked: Vec<_> = files.iter().map(|&index| (listed[index].point(), index)).collect();
    // When all passes are dumped, those that change nothing leave no file, so the one before has another's name.
    let after = ranked.iter().find(|it| it.0 == Point::AfterFusion).map(|it| name(it.1));
    if let Some(after) = after.filter(|after| names::tag(after).is_some())
        && ranked.iter().all(|it| it.0 != Point::BeforeFusion)
        && let Some(previous) = ranked.iter_mut().filter(|it| name(it.1) < after).max_by_key(|it| name(it.1))
    {
        previous.0 = Point::BeforeFusion;
    }
    ranked.arrange();
    ranked
}
