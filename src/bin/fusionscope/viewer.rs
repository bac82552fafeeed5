//! What `export` and `open` share: the built-in page, and the options that say what to show.

use std::path::PathBuf;

use fusionscope::analysis::compare::{Comparison, Side};
use fusionscope::export::page::Viewer;
use fusionscope::replay::Time;
use fusionscope::view::{Action, Move, Session, Subject, ViewState};

use crate::files::{self, Reading};
use crate::{Result, step_or_end};

/// The page that `build.rs` was given, if any.
pub fn built_in() -> Result<Viewer> {
    let parts: [&[u8]; 4] = include!(concat!(env!("OUT_DIR"), "/viewer.rs"));
    if parts[0].is_empty() {
        return Err("this build has no viewer in it, since Cargo alone can't make one. Use the fusionscope from a \
                    release archive, or clone the repository and run `./dev build` for target/release/fusionscope."
            .into());
    }
    Ok(Viewer(parts.map(Vec::from)))
}

/// What a selection is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Without `--step`, it starts at the beginning, ready to play.
    Page,
    /// Without `--step`, it shows the end.
    Result,
    /// The same, and a cut-off dump without a graph will do.
    Log,
}

#[derive(clap::Args)]
pub struct Selection {
    /// The module to use, if PATH has several. The default is the one with the most work.
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
    /// The computation to show.
    #[arg(long, value_name = "NAME")]
    computation: Option<String>,
    /// The step to show. The default is the start for a page, and the end for a picture.
    #[arg(long, value_name = "N")]
    step: Option<Time>,
    /// Compare with this dump or module.
    #[arg(long, value_name = "PATH")]
    compare: Option<PathBuf>,
    /// A dump, module, folder or archive.
    path: PathBuf,
}

impl Selection {
    pub fn open(&self, purpose: Purpose) -> Result<(Session, ViewState, Reading)> {
        let open = if purpose == Purpose::Log { files::open_steps } else { files::open_one };
        let at_end = purpose != Purpose::Page;
        let (first, mut reading) = open(&self.path, self.module.as_deref())?;
        let mut session = Session::new(first);
        if let Some(path) = &self.compare {
            let (second, second_reading) = files::open_one(path, self.module.as_deref())?;
            reading.extend(second_reading);
            let comparison = Comparison::new(session.first.timeline(), &second.timeline);
            session.second = Some((Subject::new(second), comparison.into()));
        }
        let (timeline, mut view) = (session.first.timeline(), ViewState::opening(&session));
        let opening = view.pane(Side::A).computation.filter(|_| self.step.is_none());
        let mut go = |movement| view.apply(&session, Action::Move(Side::A, movement));
        if self.step.is_some() || at_end {
            go(Move::Seek(step_or_end(self.step, timeline)?));
        }
        let named = |name: &str| {
            timeline
                .program
                .find_computation(name)
                .ok_or(format!("{} has no computation `{name}`.", timeline.program.name))
        };
        let computation = self.computation.as_deref().map(named).transpose()?.or(opening.filter(|_| at_end));
        computation.into_iter().for_each(|computation| go(Move::ShowComputation(computation)));
        Ok((session, view, reading))
    }
}
