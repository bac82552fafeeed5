//! Hints in words: what is at stake, the evidence, and one thing to try.

mod advice;

use super::{Block, Cell, Prose, Section, stage};
use crate::analysis::hints::{Hint, HintKind, Site, hints};
use crate::analysis::repeats::Repeat;
use crate::compilation::Compilation;
use crate::units::{count, plural};

/// How many of a hint's folded places are listed. JSON has them all.
const LISTED_SITES: usize = 3;

/// The hints with the most bytes at stake, in one sentence each.
pub fn top(compilation: &Compilation, most: usize) -> Vec<Prose> {
    hints(compilation).iter().take(most).map(|hint| hint.headline(compilation)).collect()
}

pub(super) fn section(compilation: &Compilation, hints: &[Hint]) -> Option<Section> {
    let note = Prose::new("Changes to the program that are worth trying, with the most bytes at stake first");
    let mut blocks = vec![Block::Paragraph(note.inferred().text("."))];
    for (number, hint) in (1..).zip(hints) {
        let (listed, others) = hint.sites.split_at(hint.sites.len().min(LISTED_SITES));
        let mut items: Vec<_> = listed.iter().map(|site| hint.evidence(compilation, site)).collect();
        if !others.is_empty() {
            let values = plural(others.iter().map(|site| site.nodes.len()).sum(), "more value");
            items.push(Prose::new(format!(
                "{values}: {}.",
                Cell::total(others.iter().map(|site| site.bytes()).sum())
            )));
        }
        let words = hint.kind.words();
        let untested = words.untested.map(|text| format!(" {text}")).unwrap_or_default();
        blocks.extend([
            Block::Heading(format!("{number}. {}", hint.stake())),
            Block::List(items),
            Block::Paragraph(Prose::new(words.advice).text(untested)),
            Block::Code(words.code.to_owned()),
        ]);
    }
    (!hints.is_empty()).then(|| Section::new("Hints", blocks))
}

impl Hint {
    /// The pattern and its bytes.
    fn stake(&self) -> String {
        let what = if self.kind.saves_memory() { "memory" } else { "traffic in each run" };
        format!("{}: {} of {what}", self.kind.words().title, Cell::total(self.bytes()))
    }

    /// The pattern, its bytes, and a link to its largest case.
    pub fn headline(&self, compilation: &Compilation) -> Prose {
        let (site, prose) = (&self.sites[0], Prose::new(self.stake()).inferred().text(". See "));
        let prose = prose.node(compilation.last().timeline(), site.nodes[0], site.cursor.step);
        match stage::place(&site.place) {
            place if place.is_empty() => prose.text("."),
            place => prose.text(format!(" ({place}).")),
        }
    }

    /// One folded place, with links to its nodes.
    pub(super) fn evidence(&self, compilation: &Compilation, repeat: &Repeat<Site>) -> Prose {
        let (timeline, site) = (compilation.last().timeline(), repeat.finding);
        let link = |node| Prose::default().node(timeline, node, repeat.cursor.step);
        let (node, reader, between) = (link(site.node), link(site.reader), site.between.map(link));
        let shape = timeline.program.shape_label(site.shape);
        let what = match (self.kind, between) {
            (HintKind::Hoisted, between) => {
                let prose =
                    node.text(" writes ").code(shape).text(" before ").then(between.unwrap_or_default());
                prose.text(", and ").then(reader).text(" reads all of it in each trip")
            }
            (HintKind::Copied, copy) => {
                let prose = node.text(" updates ").code(shape).text(", and ");
                let prose = if site.reader == site.node {
                    prose.text("also")
                } else {
                    prose.then(reader).text(" then")
                };
                let copies =
                    copy.map_or(Prose::new("XLA will have to copy it"), |copy| copy.text(" copies it"));
                prose.text(" reads the old value, so ").then(copies).text(" first")
            }
            (HintKind::Scores, _) if site.between == Some(site.reader) => {
                let prose =
                    node.text(" writes the scores, and ").then(reader).text(" takes their softmax in ");
                prose.code(shape).text(" for its product")
            }
            (HintKind::Scores, softmax) => {
                let prose = node.text(" writes the scores, ").then(softmax.unwrap_or_default());
                prose
                    .text(" takes their softmax in ")
                    .code(shape)
                    .text(", and ")
                    .then(reader)
                    .text(" reads that")
            }
            (HintKind::Undonated, _) => Prose::new("the argument ")
                .then(node)
                .text(" ")
                .code(shape)
                .text(" has its next value from ")
                .then(reader),
            (HintKind::Kept, _) => node.text(" writes ").code(shape).text(", which waits for ").then(reader),
        };
        let place = match stage::place(&repeat.place) {
            place if place.is_empty() => place,
            place => place + ": ",
        };
        let alike = match repeat.nodes.len() {
            1 => String::new(),
            alike => format!(" for {} alike", count(alike)),
        };
        Prose::new(place).then(what).text(format!(" ({}{alike}).", Cell::total(repeat.bytes())))
    }
}
