//! What has been joined, and what a further file would add.

use super::{Companions, Verification};
use crate::analysis::{Block, Prose, Section};
use crate::program::{Kind, Origin, file_name};
use crate::replay::{Stage, Timeline};
use crate::units::{count, plural};

/// One wrong fusion can make thousands more differ.
const LISTED_DIFFERENCES: usize = 50;

impl Companions {
    /// The companion files that apply to the timeline, and any differences from XLA's output.
    ///
    /// Source files are only `with_sources`, since not every command looks for them.
    pub fn sections(&self, timeline: &Timeline, with_sources: bool) -> Vec<Section> {
        let stage = timeline.stage;
        let mut fields = Vec::new();
        let mut add = |label: &str, prose| fields.push((label.to_owned(), prose));
        if matches!(stage, Stage::Replayed | Stage::LogOnly) {
            add("Before the pass", self.about_before(timeline));
        }
        if stage == Stage::Replayed {
            add("After the pass", self.about_after());
        }
        if matches!(stage, Stage::Replayed | Stage::Matched) {
            add("Final module", self.about_final());
        }
        if with_sources && !timeline.program.frames.is_empty() {
            add("Source files", self.about_sources(timeline));
        }
        let files =
            (!fields.is_empty()).then(|| Section::new("Companion files", vec![Block::Fields(fields)]));
        files.into_iter().chain(self.verification.as_ref().and_then(differences)).collect()
    }

    fn about_before(&self, timeline: &Timeline) -> Prose {
        let Some(file) = &self.before else {
            let gain =
                if timeline.stage == Stage::LogOnly { "the graph" } else { "op names and source lines" };
            return missing("….before_priority-fusion.txt", gain);
        };
        let ops = timeline.program.instructions.iter().filter(|it| !matches!(it.kind, Kind::Parameter(_)));
        let with = |has: fn(&Origin) -> bool| ops.clone().filter(|op| has(&op.origin)).count();
        let (all, named, placed) =
            (with(|_| true), with(|it| !it.op_name.is_empty()), with(|it| it.frame.is_some()));
        let gain = format!(
            "Op names for {} and source lines for {} of {}",
            count(named),
            count(placed),
            plural(all, "op")
        );
        joined(gain, file)
    }

    fn about_after(&self) -> Prose {
        match &self.verification {
            None => {
                missing("….after_priority-fusion.….txt", "a check against XLA's output, and fusion kinds")
            }
            Some(it) if it.matches() => joined("The replay matches XLA's output".into(), &it.file),
            Some(it) => joined(
                format!("The replay differs from XLA's output in {}", plural(it.differences.len(), "place")),
                &it.file,
            ),
        }
    }

    fn about_final(&self) -> Prose {
        let Some(file) = &self.last else {
            return missing("…_after_optimizations.txt", "the kernel names that profilers show");
        };
        let traced = self.kernels.iter().filter(|it| !it.fusions.is_empty() && !it.ambiguous).count();
        joined(
            format!(
                "{} of {} traced to the replay, by inference",
                count(traced),
                plural(self.kernels.len(), "kernel")
            ),
            file,
        )
    }

    fn about_sources(&self, timeline: &Timeline) -> Prose {
        let program = &timeline.program;
        if !self.source_lines.is_empty() {
            let lines = self.source_lines.values().map(|lines| lines.len()).sum();
            return Prose::new(format!(
                "{} from {}",
                plural(lines, "line"),
                plural(self.source_lines.len(), "file")
            ));
        }
        let innermost = program.instructions.iter().find_map(|it| program.stack(it.origin.frame).next());
        missing(
            innermost.map_or("….py", |frame| file_name(&program.strings[frame.file])),
            "the text of its lines",
        )
    }
}

fn joined(gain: String, file: &str) -> Prose {
    Prose::new(gain).text(": ").code(file_name(file))
}

fn missing(file: &str, gain: &str) -> Prose {
    Prose::new("Add ").code(file).text(format!(" for {gain}"))
}

fn differences(verification: &Verification) -> Option<Section> {
    let all = &verification.differences;
    let mut items: Vec<_> = all.iter().take(LISTED_DIFFERENCES).map(Prose::new).collect();
    if all.len() > items.len() {
        items.push(Prose::new(format!("… and {} more.", count(all.len() - items.len()))));
    }
    (!all.is_empty()).then(|| Section::new("Differences from XLA's output", vec![Block::List(items)]))
}
