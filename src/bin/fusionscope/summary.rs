//! `fusionscope summary`.

use std::path::PathBuf;

use fusionscope::analysis::companions::{Companions, Verification};
use fusionscope::analysis::describe;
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

/// The summary, and how it compares with XLA's module after the pass if that is there.
#[derive(serde::Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    summary: &'a Summary<'a>,
    matches_xla: Option<bool>,
    differences: &'a [String],
}

fn summarise(document: &Document, as_json: bool) -> Result<Status> {
    /// One wrong step can make thousands more fail.
    const SHOWN_CONTRADICTIONS: usize = 10;
    let summary = if as_json { Summary::of } else { Summary::counts }(&document.timeline);
    let companions = &document.companions;
    let verification = companions.verification.as_ref();
    let differences = verification.map_or(&[][..], |it| &it.differences);
    if as_json {
        terminal::print_json(&Json {
            summary: &summary,
            matches_xla: verification.map(Verification::matches),
            differences,
        })?;
    } else {
        let mut sections = vec![summary.section()];
        sections[0].blocks.extend(summary.refusals());
        if *companions != Companions::default() {
            sections.extend(companions.sections(&document.timeline, false));
        }
        sections.extend(describe::module_sections(&document.timeline));
        terminal::print_sections(&sections, usize::MAX)?;
    }
    for contradiction in summary.contradictions.iter().take(SHOWN_CONTRADICTIONS) {
        terminal::complain(&format!("{}: {contradiction}", document.file));
    }
    Ok(if summary.contradictions.is_empty() && differences.is_empty() {
        Status::Success
    } else {
        Status::CheckFailed
    })
}
