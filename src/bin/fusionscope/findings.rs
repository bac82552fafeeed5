//! `fusionscope findings`.

use std::path::PathBuf;

use fusionscope::analysis::why::findings;
use fusionscope::export::Data;

use crate::{Result, Status, files, terminal};

/// Lists what is still in memory, what XLA refused, and the largest and most duplicated work.
#[derive(clap::Args)]
pub struct Args {
    /// Print every finding as one JSON object.
    #[arg(long, conflicts_with_all = ["csv", "rows"])]
    json: bool,
    /// Print every finding as CSV.
    #[arg(long, conflicts_with = "rows")]
    csv: bool,
    /// How many rows of each table to show.
    #[arg(long, value_name = "N", default_value_t = 10)]
    rows: usize,
    /// The module to use, if PATH has several. The default is the one with the most work.
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
    /// A dump, module, folder or archive.
    path: PathBuf,
}

pub fn run(args: &Args) -> Result<Status> {
    let (document, reading) = files::open_one(&args.path, args.module.as_deref())?;
    let timeline = document.timeline;
    match (args.json, args.csv) {
        (true, _) => terminal::print(&Data::Findings.json(&timeline)),
        (_, true) => terminal::print(&Data::Findings.csv(&timeline)),
        _ => terminal::print_sections(&findings::sections(&timeline), args.rows),
    }?;
    Ok(reading.status)
}
