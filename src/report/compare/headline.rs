//! A comparison's totals, and what they come to.

use super::{change_label, title};
use crate::analysis::compare::{Change, Comparison};
use crate::compilation::Compilation;
use crate::lineage::{Both, Side};
use crate::program::Total;
use crate::report::files::partial_mark;
use crate::report::{Block, Cell, Prose, Section, stage};
use crate::units::{bytes, count, micros, rounded};

impl Comparison {
    pub(super) fn headline(&self, sides: Both<&Compilation>) -> Section {
        let title = title(sides, Both::from_fn(|side| self.labels[side].as_str()));
        if let Some(side) = Side::BOTH.into_iter().find(|&side| !sides[side].has_graph()) {
            let text =
                format!("{} is cut off before its module, so it has no fusions to compare.", side.label());
            return Section::paragraph(title, Prose::new(text));
        }
        let counted = |total: Total| Cell::Count(total.value as i64).marked(total.certainty);
        let mut fields = Vec::from_iter(self.measured.map(|times| ("Measured", trend(times, Cell::Micros))));
        fields.extend([
            ("Kernels", trend(self.kernels, |kernels| Cell::Count(kernels as i64))),
            ("Launches", trend(self.launches, counted)),
            ("Bytes moved", trend(self.bytes, Cell::total).inferred()),
        ]);
        fields.extend(self.allocated.map(|sizes| ("Allocated", trend(sizes, Cell::bytes))));
        if self.is_related() && !self.is_same() {
            let counts = Change::ALL.into_iter().filter(|&change| self.count(change) > 0);
            let counts: Vec<_> =
                counts.map(|it| format!("{} {}", count(self.count(it)), change_label(it))).collect();
            fields.push(("Fusions", Prose::new(counts.join(", "))));
            fields.push(("Ops matched", Prose::new(self.shares())));
        }
        let mark = |side: Side| {
            Some(Prose::new(format!("{} can't be judged. {}", side.label(), partial_mark(sides[side])?)))
        };
        let paragraphs =
            Side::BOTH.into_iter().filter_map(mark).chain([self.conclusion()]).map(Block::Paragraph);
        Section::new(
            title,
            paragraphs.chain([Block::fields(fields), Block::Paragraph(self.stage_note(sides))]).collect(),
        )
    }

    fn shares(&self) -> String {
        let share = |side| (self.shared_work[side].unwrap_or(0.0) * 100.0).floor();
        format!("{}% of A's, {}% of B's", share(Side::A) as u32, share(Side::B) as u32)
    }

    fn conclusion(&self) -> Prose {
        if !self.is_related() {
            return Prose::new(format!("These modules are unrelated: few ops match ({}).", self.shares()))
                .inferred();
        }
        let size =
            |more: i64| format!("{} {}", bytes(more.unsigned_abs()), if more > 0 { "more" } else { "less" });
        let allocates = self.allocated.map(|sizes| sizes.growth()).filter(|&more| more != 0);
        let allocates = allocates.map_or(String::new(), |more| format!(" B allocates {}.", size(more)));
        let takes = self.measured.map_or(String::new(), |Both { a, b }| {
            format!(
                " B's kernels were measured to take {} {}.",
                micros((b - a).abs()),
                if b > a { "more" } else { "less" }
            )
        });
        if self.is_same() {
            let start = if allocates.is_empty() { "No difference: both" } else { "Both" };
            return Prose::new(format!("{start} sides have the same kernels.{allocates}{takes}"));
        }
        let launches = match self.launches.values().growth() {
            0 => "as many kernels as".to_owned(),
            1 => "one kernel more than".to_owned(),
            -1 => "one kernel fewer than".to_owned(),
            more => format!(
                "{} kernels {} than",
                count(more.unsigned_abs() as usize),
                if more > 0 { "more" } else { "fewer" }
            ),
        };
        let moved = Some(self.bytes.values().growth())
            .filter(|&more| more != 0)
            .map_or("as many bytes".to_owned(), size);
        Prose::new(format!("B launches {launches} A, and moves {moved}.{allocates}{takes}"))
    }

    /// Which stages are compared, and what the marks mean.
    fn stage_note(&self, sides: Both<&Compilation>) -> Prose {
        let stages = Both::from_fn(|side| sides[side].stage(self.stages[side]));
        let text = match Side::BOTH.map(|side| stage::key(sides[side], stages[side])) {
            ["final", "final"] => "These are the final modules, which are what runs.",
            ["final", _] => {
                "A is a final module and B is not, so the work of later passes shows as differences."
            }
            [_, "final"] => {
                "B is a final module and A is not, so the work of later passes shows as differences."
            }
            ["after_pass", "after_pass"] => {
                "This stops at the fusion pass. With both final modules, it would compare what runs."
            }
            _ => "These are not the final modules that run.",
        };
        Prose::new(format!(
            "{text} Totals are for one run of the program.{}",
            stage::footnotes(&[stages.a, stages.b])
        ))
    }
}

/// `120 → 126 (+5%)`, or one value if both are equal.
fn trend<T: Copy>(values: Both<T>, cell: impl Fn(T) -> Cell) -> Prose {
    let (a, b) = (cell(values.a), cell(values.b));
    let (base, growth) = (a.number().unwrap_or(0.0), b.number().unwrap_or(0.0) - a.number().unwrap_or(0.0));
    Prose::new(match (growth, base) {
        _ if a == b => a.to_string(),
        (0.0, _) | (_, 0.0) => format!("{a} → {b}"),
        _ => {
            format!("{a} → {b} ({}{}%)", if growth > 0.0 { "+" } else { "" }, rounded(100.0 * growth / base))
        }
    })
}
