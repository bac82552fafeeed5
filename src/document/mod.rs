//! A module with everything that is known about it, and how files become one.

mod candidates;
mod catalog;
mod group;
mod join;
mod load;
mod missing;
mod progress;
mod resume;
mod scan;
mod search;

use std::io::Read;

pub use catalog::{Catalog, Module};
pub use progress::{Phase, Progress};
use serde::{Deserialize, Serialize};

use crate::analysis::companions::Companions;
use crate::analysis::describe;
use crate::formats::dump::Dump;
use crate::formats::{Content, Position};
use crate::program::Step;
use crate::replay::{Stage, Timeline, TooLarge};
use crate::{input, units};

/// What the page shows, and the worker hands over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The name of the file that the timeline came from.
    pub file: String,
    pub timeline: Timeline,
    /// Where a dump that has lost its module ends. It stays set when another file supplies the module.
    pub cut_off: Option<Position>,
    pub companions: Companions,
    /// Why the module before a pass is shown without the one after it.
    missing_half: Option<String>,
    /// How many of a cut-off dump's lists of users don't fit the module that it is replayed on.
    pub lists_set_aside: usize,
}

/// A file that could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct Failure {
    pub file: String,
    pub problem: Problem,
}

/// What went wrong, in reading or in the replay.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Input(#[from] input::Problem),
    #[error(transparent)]
    Replay(#[from] TooLarge),
}

impl Failure {
    fn new(file: &str, problem: impl Into<Problem>) -> Self {
        Self { file: file.to_owned(), problem: problem.into() }
    }
}

impl Document {
    /// The modules in one file, which may be compressed but is no archive.
    pub fn read(file: &str, source: &mut dyn Read) -> Result<Vec<Self>, Failure> {
        match input::read(source).map_err(|problem| Failure::new(file, problem))? {
            Content::Dump(dump) => Ok(vec![Self::of_dump(file, *dump)?]),
            Content::Modules(found) => match found.faults.into_iter().next() {
                Some(fault) => Err(Failure::new(file, input::Problem::from(fault))),
                None => {
                    Ok(found.programs.into_iter().map(|it| Self::new(file, Timeline::still(it))).collect())
                }
            },
        }
    }

    fn new(file: &str, timeline: Timeline) -> Self {
        Self {
            file: file.to_owned(),
            timeline,
            cut_off: None,
            companions: Companions::default(),
            missing_half: None,
            lists_set_aside: 0,
        }
    }

    fn of_dump(file: &str, Dump { log, module }: Dump) -> Result<Self, Failure> {
        Ok(match module {
            Ok(program) => {
                Self::new(file, Timeline::replay(program, log).map_err(|it| Failure::new(file, it))?)
            }
            Err(end) => Self { cut_off: Some(end), ..Self::new(file, Timeline::without_module(log)) },
        })
    }

    /// What the user has to know before trusting what is shown.
    pub fn notices(&self) -> Vec<String> {
        let notice = |end| {
            let steps = units::plural(self.timeline.log.steps.len(), "step");
            let consequence = if self.timeline.stage == Stage::LogOnly {
                "XLA writes the module last, so there is no graph. Add the module before the pass \
                 (`….before_priority-fusion.txt`) to replay the steps, or copy the dump again."
            } else if !self.timeline.log.is_partial {
                "All its steps are there, and are replayed on the module before the pass."
            } else {
                "They are replayed on the module before the pass. XLA may have taken more."
            };
            format!("{}: it is cut off at {end}, after {steps}. {consequence}", self.file)
        };
        let mut notices =
            Vec::from_iter(self.cut_off.map(notice).into_iter().chain(self.missing_half.clone()));
        notices.extend(describe::partial(&self.timeline).map(|partial| format!("{}: {partial}", self.file)));
        if self.lists_set_aside > 0 {
            notices.push(format!(
                "{}: the module before the pass has other names than the dump, so they were matched by inference. \
                 XLA's list of users doesn't fit the graph at {}, and was set aside there.",
                self.file,
                units::plural(self.lists_set_aside, "step")
            ));
        }
        notices
    }

    /// Identifies the dump, whatever its encoding, compression and companions, and on any platform.
    pub fn fingerprint(&self) -> u64 {
        let Timeline { program, log, .. } = &self.timeline;
        // FNV-1a, a word at a time. The page waits for this, and a checksum of every byte would take ten times as long.
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut add = |word: u64| hash = (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(5);
        // A cut-off dump's module is a companion.
        if self.cut_off.is_none() {
            let shapes = program.shapes.iter().map(|shape| &program.strings[shape.text]);
            let first_names = program.instructions.keys().take(1000).map(|node| program.name_of(node));
            shapes
                .chain(first_names)
                .chain([&*program.name])
                .flat_map(str::bytes)
                .for_each(|byte| add(byte.into()));
            for instruction in &program.instructions {
                add((instruction.name.index() as u64) << 32 | instruction.opcode.index() as u64);
                add(instruction.shape.0.into());
            }
            program.operands.iter().for_each(|operand| add(operand.0.into()));
        }
        for step in &log.steps {
            let time = if let Step::Update { us_fused, .. } = step { us_fused.to_bits() } else { 0 };
            add((step.producer().index() as u64) << 32 | u64::from(time));
        }
        hash
    }
}
