//! `fusionscope summary`.

use std::path::PathBuf;

use fusionscope::compilation::Compilation;
use fusionscope::report::summary::Summary;
use fusionscope::report::{describe, overview};

use crate::files::{self, Input};
use crate::{Result, Status, terminal};

/// Counts each module's steps, rounds and fusions.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object a line, with every fusion of the end state.
    #[arg(long)]
    json: bool,
    /// Dumps, modules, folders or archives. The files of one compilation are read together. `-` is standard input.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut status = Status::Success;
    for paths in files::by_compilation(&args.paths) {
        status =
            status.max(Input::scan(&paths).open_each(|_, compilation| summarise(&compilation, args.json))?);
    }
    Ok(status)
}

fn summarise(compilation: &Compilation, as_json: bool) -> Result<Status> {
    /// One wrong step can make thousands more fail. The first has had its message when the module was opened.
    const SHOWN_CONTRADICTIONS: usize = 10;
    let summary = if as_json { Summary::of(compilation) } else { Summary::counts(compilation) };
    if as_json {
        terminal::print_json(&summary)?;
    } else {
        let mut sections = vec![summary.section()];
        sections[0].blocks.extend(summary.refusals());
        if compilation.before_file.is_some()
            || compilation.check.is_some()
            || compilation.stages().count() > 1
        {
            sections.extend(overview::companions(compilation, false));
        }
        sections.extend(describe::module_sections(compilation.first().timeline()));
        terminal::print_answer(compilation, &sections, usize::MAX)?;
    }
    for contradiction in summary.contradictions.iter().take(SHOWN_CONTRADICTIONS).skip(1) {
        terminal::complain(&format!("{}: {contradiction}", compilation.file()));
    }
    Ok(if summary.contradictions.is_empty() && summary.differences.is_empty() {
        Status::Success
    } else {
        Status::CheckFailed
    })
}
