//! `fusionscope summary`.

use std::path::PathBuf;

use fusionscope::analysis::summary::Summary;
use fusionscope::document::Document;

use crate::{Result, Status, files, terminal};

/// Counts each module's steps, rounds and fusions.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object a line, with every fusion of the end state.
    #[arg(long)]
    json: bool,
    /// Dumps, modules, folders or archives.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut status = Status::Success;
    for path in &args.paths {
        status = status.max(files::open_each(path, |document| summarise(document, args.json))?);
    }
    Ok(status)
}

fn summarise(document: &Document, as_json: bool) -> Result<Status> {
    /// One wrong step can make thousands more fail.
    const SHOWN_CONTRADICTIONS: usize = 10;
    let summary = Summary::of(&document.timeline);
    if as_json {
        terminal::print_json(&summary)
    } else {
        terminal::print_sections(&summary.sections(), usize::MAX)
    }?;
    for contradiction in summary.contradictions.iter().take(SHOWN_CONTRADICTIONS) {
        terminal::complain(&format!("{}: {contradiction}", document.file));
    }
    Ok(if summary.contradictions.is_empty() { Status::Success } else { Status::CheckFailed })
}
