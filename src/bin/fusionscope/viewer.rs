//! What `export` and `open` share: the built-in page, and the options that say what to show.

use std::path::PathBuf;

use fusionscope::export::page::Viewer;
use fusionscope::lineage::{Both, Side};
use fusionscope::replay::Time;
use fusionscope::view::{Action, Move, Session, ViewState};

use crate::files::{self, Input, ModuleArgs};
use crate::{Result, Status, step_or_end};

/// The page that `build.rs` was given, if any.
pub fn built_in() -> Result<Viewer> {
    let parts: [&[u8]; 2] = include!(concat!(env!("OUT_DIR"), "/viewer.rs"));
    if parts[0].is_empty() {
        return Err("this build has no viewer in it. Run the same `cargo install` again with `--features viewer`, or \
                    `./dev build` in a checkout for target/release/fusionscope."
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
    #[command(flatten)]
    input: ModuleArgs,
    /// The computation to show.
    #[arg(long, value_name = "NAME")]
    computation: Option<String>,
    /// The step to show. The default is the start for a page, and the end for a picture.
    #[arg(long, value_name = "N")]
    step: Option<Time>,
    /// Compare with this dump or module. If both sides are `-`, the two modules of standard input are compared.
    #[arg(long, value_name = "PATH")]
    compare: Option<PathBuf>,
    /// The module to compare with, if it has another name or label than the first. Without --compare, it is in PATH.
    #[arg(long, value_name = "NAME")]
    module_b: Option<String>,
}

/// What a selection opened, and where from.
pub struct Opened {
    pub session: Session,
    pub view: ViewState,
    pub inputs: Vec<Input>,
}

impl Opened {
    pub fn status(&self) -> Status {
        self.inputs.iter().map(Input::status).fold(Status::Success, Status::max)
    }
}

impl Selection {
    pub fn open(&self, purpose: Purpose) -> Result<Opened> {
        let (session, inputs) = self.open_session(purpose)?;
        let (first, mut view) = (&session.first, ViewState::opening(&session));
        let mut shown = None;
        if self.step.is_some() || purpose != Purpose::Page {
            let cursor = step_or_end(self.step, first)?;
            view.apply(&session, Action::MoveSide(Side::A, Move::Seek(first.position(cursor))));
            shown = if self.step.is_none() { first.stage(cursor.stage).main_computation() } else { None };
        }
        if let Some(name) = &self.computation {
            let found = view.pane(Side::A).stage(first).program().find_computation(name);
            shown = Some(found.ok_or(format!("{} has no computation `{name}`.", first.name()))?);
        }
        if let Some(computation) = shown {
            view.apply(&session, Action::MoveSide(Side::A, Move::ShowComputation(computation)));
        }
        Ok(Opened { session, view, inputs })
    }

    fn open_session(&self, purpose: Purpose) -> Result<(Session, Vec<Input>)> {
        let input = Input::scan(&self.input.paths);
        let names = Both { a: self.input.module.as_deref(), b: self.module_b.as_deref() };
        if self.compare.as_ref().map_or(names.b.is_some(), |path| input.has_taken(path)) {
            let Both { a, b } = input.open_pair(names)?;
            return Ok((Session::comparing(a.into(), b.into()), vec![input]));
        }
        let (index, first) = input.open_steps(names.a)?;
        let first = if purpose == Purpose::Log { first } else { files::with_graph(first)? };
        let Some(path) = &self.compare else { return Ok((Session::new(first), vec![input])) };
        let other = Input::scan(&[path]);
        let second = other.open_second(names.b, (&input, index, &first))?;
        Ok((Session::comparing(first.into(), second.into()), vec![input, other]))
    }
}
